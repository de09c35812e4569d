import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";
import type { Plugin } from "vite";

const COMPRESSIBLE = /\.(css|html|js|json|mjs|svg|wasm)$/;
const { BROTLI_MAX_QUALITY, BROTLI_MAX_WINDOW_BITS, BROTLI_PARAM_LGWIN, BROTLI_PARAM_QUALITY } = constants;

/** Replaces each file by its Brotli form, so that neither server compresses anything. The best takes a while. */
export function compress({ isQuick }: { isQuick: boolean }): Plugin {
  const params = {
    [BROTLI_PARAM_QUALITY]: isQuick ? 2 : BROTLI_MAX_QUALITY,
    [BROTLI_PARAM_LGWIN]: BROTLI_MAX_WINDOW_BITS,
  };
  async function replace(path: string) {
    await writeFile(`${path}.br`, await promisify(brotliCompress)(await readFile(path), { params }));
    await rm(path);
  }
  return {
    name: "compress",
    apply: "build",
    async writeBundle({ dir }) {
      if (dir === undefined) return;
      const names = await readdir(dir, { recursive: true });
      await Promise.all(names.filter((name) => COMPRESSIBLE.test(name)).map((name) => replace(join(dir, name))));
    },
  };
}
