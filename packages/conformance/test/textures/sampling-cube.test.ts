import { samplingCases } from "./support/sampling-cases.js";

samplingCases("cube");
