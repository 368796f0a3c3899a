import { Light, type Material, Mesh, type Object3D, SkinnedMesh, Texture } from 'three';

export function meshesIn(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((object) => {
    if (object instanceof Mesh) meshes.push(object as Mesh);
  });
  return meshes;
}

/** Takes an object out of the scene and frees its GPU memory, which no garbage collector does. */
export function dispose(root: Object3D): void {
  root.removeFromParent();
  root.traverse((object) => {
    if (object instanceof SkinnedMesh) object.skeleton.dispose();
    if (object instanceof Light) object.dispose();
    const { geometry, material } = object as Partial<Mesh>;
    geometry?.dispose();
    for (const each of [material ?? []].flat() satisfies Material[]) {
      for (const [key, value] of Object.entries(each)) {
        if (value instanceof Texture && key !== 'envMap') value.dispose();
      }
      each.dispose();
    }
  });
}
