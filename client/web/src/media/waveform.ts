// A sound's peaks, drawn along the timeline.
import type { Medium } from '../messages';

const QUIETEST_SCALE = 16;

export function drawWaveform(canvas: HTMLCanvasElement, sound: Medium, lengthS: number): void {
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const context = canvas.getContext('2d');
  if (!context) return;
  const { peaks } = sound;
  const loudest = (from: number, to: number) =>
    peaks.subarray(from, to).reduce((a, b) => Math.max(a, b), 0);
  const scale = height / Math.max(loudest(0, peaks.length), QUIETEST_SCALE);
  const placeAt = (x: number) =>
    Math.max(
      (((lengthS * x) / width - sound.startS) / sound.pace / sound.seconds) * peaks.length,
      0,
    );
  context.fillStyle = getComputedStyle(canvas).color;
  for (let x = 0; x < width; ++x) {
    const size = scale * loudest(Math.floor(placeAt(x)), Math.ceil(placeAt(x + 1)));
    context.fillRect(x, (height - size) / 2, 1, size);
  }
}
