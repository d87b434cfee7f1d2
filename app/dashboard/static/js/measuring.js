// Fitting a map into its element.

import { useLayoutEffect, useRef, useState } from "./preact.js";

/** A ref for an element, and that element's width in pixels, or 0 until it is known. */
export function useWidth() {
  const element = useRef();
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    observer.observe(element.current);
    setWidth(element.current.clientWidth);
    return () => observer.disconnect();
  }, []);
  return [element, width];
}

/** A function that stretches the points' values on an axis over `length`, less a margin at each end. */
export function stretching(points, axis, length, margin = 0) {
  const values = points.map((point) => point[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (point) => margin + (length - 2 * margin) * (high > low ? (point[axis] - low) / (high - low) : 0.5);
}
