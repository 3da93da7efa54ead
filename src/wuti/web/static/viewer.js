// Deep zoom, with an SVG drawn over it in the page's own pixels.
import { about, tile } from "./api.js";
import { LoadFault, useLoading } from "./pictures.js";
import { html, useEffect, useRef } from "./vendor/htm-preact.js";

let library;
const loaded = () =>
  (library ??= new Promise((onload) => {
    const onerror = () => onload((library = null));
    document.head.append(
      Object.assign(document.createElement("script"), { src: "vendor/openseadragon.min.js", onload, onerror }),
    );
  }));

// `pointer` has click(point, shift), press(point, reach), drag(point) and release(). Where press
// answers true the drag is the caller's, and otherwise it pans. `controls` gets show, zoom and home.
// `onView` hears of a box around what is in sight, and of the scale, whenever either has changed much.
export function Viewer({ page, pointer, controls, start, onView, children }) {
  const [element, overlay, handlers] = [useRef(), useRef(), useRef()];
  const loading = useLoading(tile(page.id, 0, 0, 0));
  handlers.current = { ...pointer, onView };
  useEffect(() => {
    let viewer;
    const opening = loaded().then((ready) => {
      if (!ready) return loading.fail();
      if (!element.current) return;
      viewer = open(element.current, page);
      viewer.addHandler("tile-load-failed", loading.fail);
      viewer.addOnceHandler("open", () => {
        controls.current = attach(viewer, page, overlay.current, handlers);
        controls.current.home(true);
        if (start) controls.current.show(start, true);
      });
    });
    return () => opening.then(() => viewer?.destroy());
  }, [page.id, loading.attempt]);
  return html`<div class="viewer">
    <div ref=${element} />
    <svg><g ref=${overlay} visibility="hidden">${children}</g></svg>
    ${loading.fault && html`<p class="notice" role="alert"><${LoadFault} ...${loading} page=${page} /></p>`}
  </div>`;
}

function open(element, { id, width, height, rotation }) {
  const maxLevel = Math.ceil(Math.log2(Math.max(width, height, 2)));
  const getTileUrl = (level, x, y) => tile(id, maxLevel - level, x, y);
  return OpenSeadragon({
    element,
    tileSources: {
      width,
      height,
      tileSize: about.tile,
      tileOverlap: 0,
      minLevel: Math.min(8, maxLevel),
      maxLevel,
      getTileUrl,
    },
    degrees: rotation,
    drawer: "canvas",
    showNavigationControl: false,
    keyboardNavEnabled: false,
    tabIndex: -1,
    animationTime: 0.35,
    maxZoomPixelRatio: 6,
    minZoomImageRatio: 0.6,
    gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
  });
}

function attach(viewer, page, overlay, handlers) {
  const { viewport } = viewer;
  const toPage = (position) => {
    const { x, y } = viewport.viewerElementToImageCoordinates(position);
    return [x, y];
  };
  const scale = () => viewport.viewportToImageZoom(viewport.getZoom(true));
  let view;
  const report = () => {
    const { x, y, width, height } = viewport.viewportToImageRectangle(viewport.getBounds(true).getBoundingBox());
    const around = (by) => [x - by * width, y - by * height, x + (1 + by) * width, y + (1 + by) * height];
    const left = view && around(0).some((side, index) => (index < 2 ? side < view.box[index] : side > view.box[index]));
    if (!view || left || Math.abs(Math.log(scale() / view.scale)) > 0.1)
      handlers.current.onView((view = { box: around(0.25), scale: scale() }));
  };
  const follow = () => {
    report();
    const { x, y } = viewport.imageToViewerElementCoordinates(new OpenSeadragon.Point(0, 0));
    overlay.setAttribute("transform", `translate(${x} ${y}) rotate(${page.rotation}) scale(${scale()})`);
    overlay.setAttribute("visibility", "visible");
  };
  viewer.addHandler("update-viewport", follow);
  let held = false;
  viewer.addHandler("canvas-press", (event) => {
    document.activeElement.blur();
    held = handlers.current.press(toPage(event.position), 10 / scale());
  });
  viewer.addHandler(
    "canvas-drag",
    (event) => (event.preventDefaultAction = held) && handlers.current.drag(toPage(event.position)),
  );
  viewer.addHandler("canvas-drag-end", (event) => (event.preventDefaultAction = held));
  viewer.addHandler("canvas-release", () => held && handlers.current.release());
  viewer.addHandler(
    "canvas-click",
    (event) => event.quick && handlers.current.click(toPage(event.position), event.shift),
  );

  const rectangle = ([x0, y0, x1, y1], margin = 0) =>
    viewport.imageToViewportRectangle(x0 - margin, y0 - margin, x1 - x0 + 2 * margin, y1 - y0 + 2 * margin);
  return {
    zoom: (factor) => viewport.zoomBy(factor).applyConstraints(),
    // A handscroll opens at its right end, and not as a thread across the screen.
    home(atOnce) {
      const shown = Math.min(page.width, page.height * Math.max(2, viewport.getAspectRatio()));
      const left = page.width > 2 * shown && !page.rotation ? page.width - shown : 0;
      viewport.fitBounds(rectangle([left, 0, page.width, page.height], 0.02 * page.height), atOnce);
    },
    show(box, atOnce) {
      const [wanted, seen, size] = [rectangle(box), viewport.getBounds(), Math.max(box[2] - box[0], box[3] - box[1])];
      if (size * viewport.viewportToImageZoom(viewport.getZoom()) < 24)
        viewport.fitBounds(rectangle(box, 4 * size), atOnce);
      else if (!seen.containsPoint(wanted.getTopLeft()) || !seen.containsPoint(wanted.getBottomRight()))
        viewport.panTo(wanted.getCenter(), atOnce);
    },
    centre: () => Object.values(viewport.viewportToImageCoordinates(viewport.getCenter())),
  };
}
