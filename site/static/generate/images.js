// Draws rows of pixels as a grid of images.

import { make } from "../shell/page.js";

const GAP = 3;

/** @type {WeakMap<Table, HTMLCanvasElement>} */
const sheets = new WeakMap();

/**
 * The images, one under another and pixel for pixel.
 * @param {Table} images
 * @param {ImageShape} shape
 */
function sheetOf(images, { width, height, channels }) {
  const known = sheets.get(images);
  if (known) return known;
  const pixels = new ImageData(width, height * images.length);
  let at = 0;
  for (const image of images) {
    for (let i = 0; i < image.length; i += channels) {
      for (let channel = 0; channel < 3; channel++) pixels.data[at++] = 255 * image[i + (channel % channels)];
      pixels.data[at++] = 255;
    }
  }
  const sheet = make("canvas", { width, height: pixels.height });
  sheet.getContext("2d")?.putImageData(pixels, 0, 0);
  sheets.set(images, sheet);
  return sheet;
}

/**
 * The largest cells in which some images fit an area.
 * @param {Area} area
 * @param {number} count
 * @param {ImageShape} shape
 * @param {number} caption the room under each image
 * @returns {Area[]}
 */
export function cellsOf(area, count, shape, caption = 0) {
  const grids = Array.from({ length: count }, (_, i) => {
    const [across, down] = [i + 1, Math.ceil(count / (i + 1))];
    return { across, down, zoom: Math.min(((area.width + GAP) / across - GAP) / shape.width, ((area.height + GAP) / down - GAP - caption) / shape.height) };
  });
  const { across, down, zoom } = grids.reduce((best, grid) => (grid.zoom > best.zoom ? grid : best));
  const [width, height] = [zoom * shape.width, zoom * shape.height];
  const [left, top] = [(area.width + GAP - across * (width + GAP)) / 2, (area.height + GAP - down * (height + GAP + caption)) / 2];
  return grids.map((_, i) => ({ left: left + (i % across) * (width + GAP), top: top + Math.floor(i / across) * (height + GAP + caption), width, height }));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area[]} cells
 * @param {Table} images
 * @param {ImageShape} shape
 */
export function drawImages(pen, cells, images, shape) {
  const sheet = sheetOf(images, shape);
  pen.imageSmoothingEnabled = cells[0].width < shape.width;
  cells.forEach(({ left, top, width, height }, i) => {
    pen.drawImage(sheet, 0, i * shape.height, shape.width, shape.height, Math.round(left), Math.round(top), Math.round(width), Math.round(height));
  });
}
