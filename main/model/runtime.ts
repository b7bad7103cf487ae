/** In a worker thread `process.versions.electron` may be missing, but V8's version still tells. */
export const IS_ELECTRON = !!process.versions.electron || process.versions.v8.includes('electron')

/** Stops this whole thread, its event loop too. */
export function blockFor(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds)
}
