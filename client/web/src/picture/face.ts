// Turns the stream's expressions into morph weights. A name is that of a VRM's expression or of a
// morph target, in any letter case.
import type { Mesh, Object3D } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { meshesIn } from './dispose';

type Weights = Record<string, number>;

interface Morph {
  influences: number[];
  index: number;
  /** At the expression's full strength. */
  weight: number;
}

interface Vrm0Expression {
  name?: string;
  presetName?: string;
  binds?: { mesh: number; index: number; weight: number }[];
}
type Vrm1Expressions = Record<
  string,
  { morphTargetBinds?: { node: number; index: number; weight: number }[] }
>;
interface Document {
  nodes: { mesh?: number }[];
  extensions?: {
    VRM?: { blendShapeMaster?: { blendShapeGroups?: Vrm0Expression[] } };
    VRMC_vrm?: { expressions?: { preset?: Vrm1Expressions; custom?: Vrm1Expressions } };
  };
}

// Face trackers send the names of VRM 0.x whatever the character is.
const VRM0_NAMES: Record<string, string> = {
  ...{ happy: 'joy', sad: 'sorrow', relaxed: 'fun', blinkLeft: 'blink_l', blinkRight: 'blink_r' },
  ...{ aa: 'a', ih: 'i', ou: 'u', ee: 'e', oh: 'o' },
};

/** Each expression's names, and its morph targets by the index of their mesh. */
function expressionsIn({ nodes, extensions }: Document) {
  const { preset, custom } = extensions?.VRMC_vrm?.expressions ?? {};
  const vrm0 = extensions?.VRM?.blendShapeMaster?.blendShapeGroups ?? [];
  return [
    ...vrm0.map(({ name, presetName, binds = [] }) => ({
      names: [name, presetName === 'unknown' ? undefined : presetName],
      binds: binds.map((bind) => ({ ...bind, weight: bind.weight / 100 })),
    })),
    ...Object.entries({ ...custom, ...preset }).map(([name, { morphTargetBinds = [] }]) => ({
      names: [name, VRM0_NAMES[name]],
      binds: morphTargetBinds.map((bind) => ({ ...bind, mesh: nodes[bind.node]?.mesh })),
    })),
  ];
}

export class Face {
  private readonly morphs = new Map<string, Morph[]>();
  private readonly atRest = new Map<number[], number[]>();

  static async of({ scene, parser }: GLTF): Promise<Face> {
    const face = new Face();
    for (const mesh of meshesIn(scene)) face.addTargetsOf(mesh);
    const document = parser.json as Document;
    const nodes = (await parser.getDependencies('node')) as Object3D[];
    // A mesh with several materials is loaded as a group, beside the node's own children.
    const surfacesOf = (mesh: number | undefined) =>
      nodes
        .filter((_, index) => document.nodes[index]?.mesh === mesh)
        .flatMap((node) => [node, ...node.children.filter((child) => !nodes.includes(child))]);
    for (const { names, binds } of expressionsIn(document)) {
      const morphs = binds.flatMap(({ mesh, index, weight }) =>
        surfacesOf(mesh).flatMap((surface) => {
          const influences = (surface as Partial<Mesh>).morphTargetInfluences ?? [];
          return index in influences ? [{ influences, index, weight }] : [];
        }),
      );
      for (const name of names) {
        if (name && morphs.length > 0) face.morphs.set(name.toLowerCase(), morphs);
      }
    }
    return face;
  }

  show(from: Weights, to: Weights, mix: number): void {
    for (const [influences, rest] of this.atRest) influences.splice(0, rest.length, ...rest);
    for (const name of Object.keys({ ...from, ...to })) {
      const strength = (1 - mix) * (from[name] ?? 0) + mix * (to[name] ?? 0);
      for (const { influences, index, weight } of this.morphs.get(name.toLowerCase()) ?? []) {
        influences[index] = Math.min((influences[index] ?? 0) + strength * weight, 1);
      }
    }
  }

  private addTargetsOf({ morphTargetInfluences: influences, morphTargetDictionary }: Mesh): void {
    if (!influences) return;
    this.atRest.set(influences, [...influences]);
    for (const [name, index] of Object.entries(morphTargetDictionary ?? {})) {
      const others = this.morphs.get(name.toLowerCase()) ?? [];
      this.morphs.set(name.toLowerCase(), [...others, { influences, index, weight: 1 }]);
    }
  }
}
