import { ts } from "ts-morph";
import type { Transformed } from "../options.js";

/** Turns TypeScript into an ES module that Node.js 20 runs. Throws a `SyntaxError` that names the place. */
export function stripTypes(source: string, file: string): Transformed {
  const { outputText, sourceMapText, diagnostics } = ts.transpileModule(source, {
    fileName: file,
    reportDiagnostics: true,
    compilerOptions: {
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.ESNext,
      jsx: ts.JsxEmit.ReactJSX,
      sourceMap: true,
    },
  });
  const error = diagnostics?.find((diagnostic) => diagnostic.file);
  if (error) {
    const { line, character } = error.file!.getLineAndCharacterOfPosition(error.start!);
    const message = ts.flattenDiagnosticMessageText(error.messageText, " ");
    throw new SyntaxError(`${file}:${line + 1}:${character + 1}: ${message}`);
  }
  const map = { ...JSON.parse(sourceMapText!), sources: [file], sourcesContent: [source] };
  return { code: outputText.replace(/\/\/# sourceMappingURL=.*$/, ""), map: JSON.stringify(map) };
}
