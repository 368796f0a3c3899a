// Runs in the page before the viewer. It gets at the renderer the way three.js's developer tools
// do, so that the viewer needs no hooks for tests.
//
// Filling pixels on the CPU would take most of the tests' time. So a picture of the same objects as
// the one before is only posed, unless `restMs` have passed or a test asks for a pixel.
export function installSpy(restMs) {
  const placeOf = (object) => object?.matrixWorld.elements.slice(12, 15);
  const spy = (window.spy = {
    pictures: 0,
    onPicture: () => {},
    /** The objects of the last picture. The scene may have gained others since. */
    drawn: [],
    visibleIn(root) {
      const objects = [];
      root.traverseVisible((object) => objects.push(object));
      return objects;
    },
    find: (name) => spy.drawn.find((object) => object.name === name),
    /** Where a joint is drawn: by a character's file, or else by a stand-in. */
    joint(name) {
      const node = spy.drawn.find((object) => object.userData.name === name);
      return placeOf(node ?? spy.find('stand-in')?.skeleton.getBoneByName(name));
    },
    eye: () => placeOf(spy.camera),
    /** From -1 to 1 across the picture, and up it. */
    project(point) {
      const { x, y } = spy.camera.position.clone().fromArray(point).project(spy.camera);
      return [x, y];
    },
    /** Red, green and blue where a point of the world is in the picture. */
    colourAt(point) {
      spy.redraw();
      const gl = spy.renderer.getContext();
      const [x, y] = spy.project(point).map((value) => (value + 1) / 2);
      const pixel = new Uint8Array(4);
      gl.readPixels(
        x * gl.drawingBufferWidth,
        y * gl.drawingBufferHeight,
        1,
        1,
        gl.RGBA,
        gl.UNSIGNED_BYTE,
        pixel,
      );
      return [...pixel.slice(0, 3)];
    },
  });

  window.__THREE_DEVTOOLS__ = new EventTarget();
  window.__THREE_DEVTOOLS__.addEventListener('observe', ({ detail: renderer }) => {
    if (!renderer.isWebGLRenderer) return;
    const render = renderer.render.bind(renderer);
    let filled = { atMs: -Infinity };
    renderer.render = (scene, camera) => {
      if (renderer.getRenderTarget() !== null) return render(scene, camera);
      spy.drawn = spy.visibleIn(scene);
      const objects = String(spy.drawn.map(({ id }) => id));
      if (objects === filled.objects && performance.now() < filled.atMs + restMs) {
        scene.updateMatrixWorld();
      } else {
        render(scene, camera);
        filled = { objects, atMs: performance.now() };
      }
      Object.assign(spy, { renderer, scene, camera, redraw: () => render(scene, camera) });
      spy.pictures++;
      spy.onPicture();
    };
  });
}
