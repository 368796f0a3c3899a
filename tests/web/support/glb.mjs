// Reads and writes GLB files, and makes two small ones.
import { require } from './packages.mjs';

export function readGlb(bytes) {
  const jsonEnd = 20 + bytes.readUInt32LE(12);
  return { json: JSON.parse(bytes.subarray(20, jsonEnd)), binary: bytes.subarray(jsonEnd + 8) };
}

export function writeGlb({ json, binary }) {
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer);
  const chunk = (type, bytes, filler) => {
    const padded = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);
    return [word(padded.length), Buffer.from(type), padded];
  };
  const chunks = Buffer.concat([
    ...chunk('JSON', Buffer.from(JSON.stringify(json)), ' '),
    ...chunk('BIN\0', binary, 0),
  ]);
  return Buffer.concat([Buffer.from('glTF'), word(2), word(12 + chunks.length), chunks]);
}

// A metre wide, round the origin, facing +Z.
const CORNERS = Float32Array.of(-0.5, -0.5, 0, 0.5, -0.5, 0, 0, 0.5, 0);
const cornersAccessor = {
  componentType: 5126,
  count: 3,
  type: 'VEC3',
  min: [-0.5, -0.5, 0],
  max: [0.5, 0.5, 0],
};
const white = { pbrMetallicRoughness: { metallicFactor: 0 } };

function oneBufferGlb(binary, json) {
  const buffers = [{ byteLength: binary.length }];
  const bufferViews = [{ buffer: 0, byteLength: binary.length }];
  const frame = { asset: { version: '2.0' }, scenes: [{ nodes: [0] }], materials: [white] };
  return writeGlb({ json: { ...frame, buffers, bufferViews, ...json }, binary });
}

export async function dracoTriangle() {
  const draco = await require('draco3d').createEncoderModule({});
  const [mesh, builder, packed] = [
    new draco.Mesh(),
    new draco.MeshBuilder(),
    new draco.DracoInt8Array(),
  ];
  builder.AddFacesToMesh(mesh, 1, Uint32Array.of(0, 1, 2));
  const POSITION = builder.AddFloatAttributeToMesh(mesh, draco.POSITION, 3, 3, CORNERS);
  const length = new draco.Encoder().EncodeMeshToDracoBuffer(mesh, packed);
  const extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION } } };
  return oneBufferGlb(Buffer.from(Array.from({ length }, (_, i) => packed.GetValue(i))), {
    extensionsUsed: Object.keys(extensions),
    extensionsRequired: Object.keys(extensions),
    nodes: [{ mesh: 0 }],
    accessors: [cornersAccessor],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0, extensions }] }],
  });
}

/** One green pixel, as a BMP file. */
function greenImage() {
  const words = Uint32Array.of(58, 0, 54, 40, 1, 1, (24 << 16) | 1, 0, 4, 0, 0, 0, 0, 0x00ff00);
  const bytes = Buffer.concat([Buffer.from('BM'), Buffer.from(words.buffer)]);
  return { uri: `data:image/bmp;base64,${bytes.toString('base64')}` };
}

/** The joints are the stream's. On the last is a green `Mask` with the targets Smile and Frown. */
export function maskedCharacter(joints, extensions) {
  const nodes = joints.map(({ name, offset: { x = 0, y = 0, z = 0 } }, i) => ({
    name,
    translation: [x, y, z],
    children: [i + 1],
  }));
  const targets = [{ POSITION: 0 }, { POSITION: 0 }];
  return oneBufferGlb(Buffer.from(CORNERS.buffer), {
    extensions,
    images: [greenImage()],
    textures: [{ source: 0 }],
    materials: [{ pbrMetallicRoughness: { metallicFactor: 0, baseColorTexture: { index: 0 } } }],
    nodes: [...nodes, { name: 'Mask', mesh: 0 }],
    accessors: [{ ...cornersAccessor, bufferView: 0 }],
    meshes: [
      {
        primitives: [{ attributes: { POSITION: 0 }, material: 0, targets }],
        extras: { targetNames: ['Smile', 'Frown'] },
      },
    ],
  });
}
