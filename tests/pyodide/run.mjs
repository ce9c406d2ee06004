// Run cases.py in Pyodide, and write its results to a file.
// Arguments: that file, and then the folders to put on Python's path.
import { writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [output, ...folders] = process.argv.slice(2);
const pyodide = await loadPyodide();
for (const [index, folder] of folders.entries()) {
  pyodide.mountNodeFS(`/folder${index}`, folder);
  pyodide.runPython(`import sys; sys.path.append("/folder${index}")`);
}
const results = await pyodide.runPythonAsync(`
import numpy
import scipy_stand_ins

assert numpy.dtype(int).itemsize == 4
sys.dont_write_bytecode = True
scipy_stand_ins.install()
import cases

cases.run_all()
`);
writeFileSync(output, results);
