// The room round the performance: a floor, and lights that travel with the action.
import {
  CircleGeometry,
  Color,
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  MeshLambertMaterial,
  type Sphere,
  Vector3,
} from 'three';
import { ON_CPU } from './graphics';

export const BACKDROP = new Color(0x14161b);

// As seen from +Z.
const TOWARDS_KEY = new Vector3(-0.5, 0.7, 0.55).normalize();
const TOWARDS_RIM = new Vector3(0.75, 0.3, -0.6);
const UP = new Vector3(0, 1, 0);
const SHADOW_PIXELS = ON_CPU ? 512 : 2048;
const LEAST_POOL_RADIUS_M = 9;
// With lights of its own, a scene is still readable but its lights lead.
const SHARE_BESIDE_SCENE_LIGHTS = 0.7;

// Lines a metre and a quarter of a metre apart, which fade before they would shimmer.
const GRID_SHADER = `
  varying vec2 place;
  uniform vec3 pool;
  uniform vec3 backdrop;
  float lines(vec2 at) {
    vec2 pixel = fwidth(at);
    vec2 away = abs(fract(at - 0.5) - 0.5) / pixel;
    return (1.0 - min(min(away.x, away.y), 1.0)) * smoothstep(0.3, 0.0, max(pixel.x, pixel.y));
  }
`;

export class Studio extends Group {
  private readonly sky = new HemisphereLight(0xdde6ff, 0x4a4540);
  private readonly key = new DirectionalLight(0xfff3e4);
  private readonly rim = new DirectionalLight(0xb4ccff);
  /** x and z of the lit part of the floor, and its radius. */
  private readonly pool = new Vector3();
  private readonly floor = new Mesh(
    new CircleGeometry(1, 24).rotateX(-Math.PI / 2),
    new MeshLambertMaterial({ color: 0x41454e, dithering: true, toneMapped: false }),
  );

  showFloor(shows: boolean): void {
    this.floor.visible = shows;
  }

  constructor() {
    super();
    this.key.castShadow = true;
    this.key.shadow.mapSize.setScalar(SHADOW_PIXELS);
    this.key.shadow.radius = 2.5;
    this.key.shadow.intensity = 0.85;
    this.key.shadow.bias = -0.0005;
    this.floor.name = 'floor';
    this.floor.receiveShadow = true;
    this.floor.material.onBeforeCompile = (shader) => {
      shader.uniforms.pool = { value: this.pool };
      shader.uniforms.backdrop = { value: BACKDROP.clone().convertLinearToSRGB() };
      shader.vertexShader = `varying vec2 place;\n${shader.vertexShader}`.replace(
        '#include <fog_vertex>',
        'place = (modelMatrix * vec4(position, 1.0)).xz;',
      );
      shader.fragmentShader = (GRID_SHADER + shader.fragmentShader)
        .replace(
          '#include <color_fragment>',
          'diffuseColor.rgb *= 1.0 + 0.9 * lines(place) + 0.25 * lines(4.0 * place);',
        )
        .replace(
          '#include <fog_fragment>',
          `float lit = smoothstep(pool.z, 0.0, distance(place, pool.xy));
           gl_FragColor.rgb = mix(backdrop, gl_FragColor.rgb, lit * sqrt(lit));`,
        );
    };
    this.add(this.sky, this.key, this.key.target, this.rim, this.floor);
  }

  /** `azimuth` is that of the first view, which the lights are set for. */
  light(action: Sphere, azimuth: number, sceneHasLights: boolean): void {
    const share = sceneHasLights ? SHARE_BESIDE_SCENE_LIGHTS : 1;
    this.sky.intensity = 1.4 * share;
    this.key.intensity = 2.5 * share;
    this.rim.intensity = 1.3 * share;

    // In whole metres, so that the shadow's edges do not crawl as the action grows.
    const reachM = Math.ceil(action.radius + 1);
    const { shadow, target, position } = this.key;
    target.position.copy(action.center);
    position
      .copy(TOWARDS_KEY)
      .applyAxisAngle(UP, azimuth)
      .setLength(3 * reachM)
      .add(action.center);
    this.rim.position.copy(TOWARDS_RIM).applyAxisAngle(UP, azimuth);
    shadow.camera.left = shadow.camera.bottom = -reachM;
    shadow.camera.right = shadow.camera.top = reachM;
    shadow.camera.far = 6 * reachM + 2 * Math.abs(action.center.y);
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (5 * reachM) / SHADOW_PIXELS;

    const radiusM = LEAST_POOL_RADIUS_M + 2 * action.radius;
    this.pool.set(action.center.x, action.center.z, radiusM);
    this.floor.position.set(action.center.x, 0, action.center.z);
    this.floor.scale.setScalar(radiusM);
  }
}
