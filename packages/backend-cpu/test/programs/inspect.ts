// Debugs `debugged.ts` as an editor would: it knows lines of that file only, and goes through source maps.
import { generatedPositionFor, LEAST_UPPER_BOUND, originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { Session } from "node:inspector";

const breakpointLine = Number(process.argv[2]);
const session = new Session();
const maps = new Map<string, TraceMap>();
const stops: unknown[] = [];

/** On its own thread the inspector answers at once. */
function ask(method: string, params = {}) {
  let answer;
  session.post(method, params, (error, result) => (answer = error ?? result));
  return answer;
}

session.connect();
session.on("Debugger.scriptParsed", ({ params: { url, scriptId, sourceMapURL } }) => {
  if (!url.startsWith("texelate:")) return;
  const map = new TraceMap(Buffer.from(sourceMapURL!.split("base64,")[1], "base64").toString());
  maps.set(scriptId, map);
  const source = map.sources.find((file) => file!.endsWith("debugged.ts"))!;
  const { line } = generatedPositionFor(map, { source, line: breakpointLine, column: 0, bias: LEAST_UPPER_BOUND });
  ask("Debugger.setBreakpoint", { location: { scriptId, lineNumber: line! - 1 } });
});
session.on("Debugger.paused", ({ params: { callFrames } }) => {
  const stack = callFrames.slice(0, 2).map(({ functionName, location }) => {
    const position = { line: location.lineNumber + 1, column: location.columnNumber! };
    return { functionName, ...originalPositionFor(maps.get(location.scriptId)!, position) };
  });
  const expression = stops.length === 0 ? "[value, tripled]" : "[answer]";
  const { result } = ask("Debugger.evaluateOnCallFrame", {
    callFrameId: callFrames[0].callFrameId,
    expression,
    returnByValue: true,
  });
  stops.push({ stack, values: result.value });
  ask("Debugger.resume");
});
ask("Debugger.enable");

await import("./debugged.js");
console.log(JSON.stringify(stops));
