// Binds a launch's resources and dispatches it.
import type { Launch } from "@texelate/dsl/backend";
import type { Binding } from "../layout.js";
import { createAtlases, type Atlas } from "./atlas.js";
import type { Tracked } from "./faults.js";
import type { Pipeline } from "./pipelines.js";
import type { Queue } from "./queue.js";
import { createView, type Buffer, type Image } from "./resources.js";

interface Bound {
  readonly group: GPUBindGroup;
  readonly objects: readonly Tracked[];
  readonly written: readonly Image[];
}

/** A path of weak keys leads to a bind group, which therefore lives no longer than any of its resources. */
interface CacheNode {
  readonly next: WeakMap<object, CacheNode>;
  bound?: Bound;
}

function child(node: CacheNode, key: object): CacheNode {
  if (!node.next.has(key)) node.next.set(key, { next: new WeakMap() });
  return node.next.get(key)!;
}

const NO_UNIFORMS = new Uint32Array(0);

export function createLauncher(queue: Queue): (pipeline: Pipeline, launch: Launch<Buffer, Image>) => void {
  const atlasOf = createAtlases(queue);
  const cache: CacheNode = { next: new WeakMap() };

  function bind(pipeline: Pipeline, { buffers, textures }: Launch<Buffer, Image>, atlases: readonly Atlas[]): Bound {
    const objects = new Set<Tracked>([pipeline]);
    const written: Image[] = [];
    function use<T extends Tracked>(object: T): T {
      objects.add(object);
      return object;
    }
    function resource(binding: Binding): GPUBindingResource {
      switch (binding.kind) {
        case "uniforms":
          return { buffer: queue.ring, size: binding.bytes };
        case "tables":
          return { buffer: use(pipeline.tables!).buffer };
        case "buffer":
          return { buffer: use(buffers[binding.buffer]).buffer };
        case "places":
          return { buffer: use(atlases[binding.texture].places).buffer };
        case "atlas":
          return createView(use(atlases[binding.texture].pages), binding.view, 0, 1);
        case "sampler":
          return queue.gpu.createSampler(binding.descriptor);
        case "view": {
          // A list may be shorter than the kernel's capacity.
          const { image, baseLevel, levels } =
            textures[binding.texture][binding.member] ?? textures[binding.texture][0];
          if (binding.view.written) written.push(image);
          return createView(use(image), binding.view, baseLevel, levels);
        }
      }
    }
    const involved: Tracked[] = [];
    const group = queue.faults.guard(involved, () => {
      const entries = pipeline.bindings.map((entry, binding) => ({ binding, resource: resource(entry) }));
      involved.push(...objects);
      queue.faults.assertUsable(involved);
      return queue.gpu.createBindGroup({ layout: pipeline.groupLayout, entries });
    });
    return { group, objects: involved, written };
  }

  return (pipeline, launch) => {
    const atlases: Atlas[] = [];
    for (const binding of pipeline.bindings) {
      if (binding.kind === "atlas") atlases[binding.texture] = atlasOf(launch.textures[binding.texture]);
    }
    let node = launch.buffers.reduce(child, child(cache, pipeline));
    node = launch.textures.reduce((parent, views, texture) => child(parent, atlases[texture] ?? views), node);
    const { group, objects, written } = (node.bound ??= bind(pipeline, launch, atlases));
    const hasUniforms = pipeline.bindings[0]?.kind === "uniforms";
    queue.dispatch(objects, hasUniforms ? launch.uniforms : NO_UNIFORMS, (pass, offset) => {
      pass.setPipeline(pipeline.pipeline);
      pass.setBindGroup(0, group, hasUniforms ? [offset] : []);
      pass.dispatchWorkgroups(launch.groups[0], launch.groups[1], launch.groups[2]);
    });
    for (const image of written) image.version++;
  };
}
