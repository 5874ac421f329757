// The 64-bit values that stand for textures in a launch, each made once.
import type { ImageView, TextureShape } from "@texelate/dsl/backend";
import { Kind } from "../addon.js";
import type { TextureRole } from "../print/parameters.js";
import type { Gpu } from "./gpu.js";
import { wholeLevel, type Image, type Mirror } from "./images.js";
import { filteringSampler, plainSampler } from "./samplers.js";

export type Views = readonly ImageView<Image>[];

export interface Bound {
  /** A handle, or the address of a list's table of handles. */
  readonly value: number;
  /** Of the views that this role can only reach through a copy. */
  readonly mirrors: readonly Mirror[];
}

export type Binder = (views: Views) => Bound;

/** Gives the function that makes a binder for each texture parameter of a kernel. */
export function binderFactory(gpu: Gpu): (shape: TextureShape, role: TextureRole) => Binder {
  const { context, timeline, transfers } = gpu;
  const known = new WeakMap<Views, Map<string, Bound>>();
  const tables = new FinalizationRegistry((address: number) => timeline.release(Kind.memory, address));

  function tableOf(views: Views, handles: readonly number[]): number {
    const bytes = new Uint8Array(BigUint64Array.from(handles, BigInt).buffer);
    const address = context.allocate(bytes.length);
    tables.register(views, address);
    transfers.write(address, bytes);
    return address;
  }

  return (shape, role) => {
    const sampling = role === "sampler" ? filteringSampler(shape) : plainSampler(shape);
    const objectKey = role + JSON.stringify(sampling);
    const key = `${objectKey} ${shape.listCapacity ? "list" : "single"}`;

    function handleOf(view: ImageView<Image>): number {
      const { image, baseLevel, levels } = view;
      if (role === "side") return wholeLevel(image.description, baseLevel).size[0];
      const name = `${objectKey} ${baseLevel} ${levels}`;
      if (!image.objects.has(name)) {
        const handle =
          role === "surface"
            ? context.createSurface({ array: image.arrayOf(baseLevel) })
            : context.createTexture(image.resourceOf(view), { ...sampling, lastLevel: levels - 1 });
        image.objects.set(name, { kind: role === "surface" ? Kind.surface : Kind.texture, handle });
      }
      return image.objects.get(name)!.handle;
    }

    function bind(views: Views): Bound {
      const handles = views.map(handleOf);
      const mirrors = views.flatMap(({ image }) => image.mirror ?? []);
      const bound = {
        value: shape.listCapacity ? tableOf(views, handles) : handles[0],
        mirrors: mirrors.filter((mirror) => role === "surface" || !mirror.readsInPlace),
      };
      known.set(views, (known.get(views) ?? new Map<string, Bound>()).set(key, bound));
      return bound;
    }

    return (views) => known.get(views)?.get(key) ?? bind(views);
  };
}
