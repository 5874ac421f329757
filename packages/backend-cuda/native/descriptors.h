// Fills the driver's structs from the objects that addon.ts describes.
#pragma once

#include "bridge.h"
#include "resources.h"

namespace texelate {

inline CUDA_ARRAY3D_DESCRIPTOR_v2 ArrayDescriptor(Napi::Object from) {
  return {Field<size_t>(from, "width"), Field<size_t>(from, "height"),     Field<size_t>(from, "depth"),
          Field<int>(from, "format"),   Field<unsigned>(from, "channels"), Field<unsigned>(from, "flags")};
}

inline CopySide Side(Napi::Object from) {
  CopySide side = {};
  side.XInBytes = Field<size_t>(from, "xBytes");
  side.Y = Field<size_t>(from, "y");
  side.Z = Field<size_t>(from, "z");
  side.Pitch = Field<size_t>(from, "pitch");
  side.Height = Field<size_t>(from, "rows");
  side.Array = AsHandle(Field(from, "array"));
  side.Device = Field(from, "address");
  if (from.Has("host")) side.Host = from.Get("host").As<Napi::Uint8Array>().Data();
  side.MemoryType = side.Array ? CU_MEMORYTYPE_ARRAY : side.Host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  return side;
}

inline CUDA_RESOURCE_DESC_v1 ResourceDescriptor(Napi::Object from) {
  CUDA_RESOURCE_DESC_v1 resource = {};
  if (from.Has("array")) {
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = AsHandle(Field(from, "array"));
  } else if (from.Has("mipmapped")) {
    resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
    resource.res.mipmap.hMipmappedArray = AsHandle(Field(from, "mipmapped"));
  } else {
    const CUDA_ARRAY3D_DESCRIPTOR_v2 texels = ArrayDescriptor(from);
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {Field(from, "address"), texels.Format, texels.NumChannels,
                            texels.Width,           texels.Height, Field<size_t>(from, "pitch")};
  }
  return resource;
}

inline CUDA_TEXTURE_DESC_v1 TextureDescriptor(Napi::Object from) {
  CUDA_TEXTURE_DESC_v1 texture = {};
  const auto address = from.Get("address").As<Napi::Array>();
  const auto border = from.Get("border").As<Napi::Array>();
  for (uint32_t i = 0; i < 3; i++) texture.addressMode[i] = Integer<int>(address.Get(i));
  for (uint32_t i = 0; i < 4; i++) texture.borderColor[i] = border.Get(i).As<Napi::Number>().FloatValue();
  texture.filterMode = Field<int>(from, "filter");
  texture.mipmapFilterMode = Field<int>(from, "mipFilter");
  texture.flags = Field<unsigned>(from, "flags");
  texture.maxAnisotropy = Field<unsigned>(from, "anisotropy");
  texture.minMipmapLevelClamp = Field<float>(from, "firstLevel");
  texture.maxMipmapLevelClamp = Field<float>(from, "lastLevel");
  return texture;
}

/** A launch, from the words that packet.ts lays out. It points into them, and into itself. */
class Packet {
 public:
  CUDA_KERNEL_NODE_PARAMS_v1 launch;

  explicit Packet(Napi::Uint32Array packet) {
    uint32_t* words = packet.Data();
    bytes_ = (packet.ElementLength() - kHeaderWords) * sizeof(uint32_t);
    extra_[1] = words + kHeaderWords;
    const Handle function = AsHandle(Address{words[1]} << 32 | words[0]);
    launch = {function, words[2], words[3], words[4], words[5], words[6], words[7], 0, nullptr, bytes_ ? extra_ : nullptr};
  }
  Packet(const Packet&) = delete;

 private:
  static constexpr size_t kHeaderWords = 8;
  size_t bytes_;
  void* extra_[5] = {AsHandle(kLaunchBuffer), nullptr, AsHandle(kLaunchBufferSize), &bytes_, AsHandle(kLaunchEnd)};
};

}  // namespace texelate
