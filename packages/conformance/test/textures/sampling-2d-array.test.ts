import { samplingCases } from "./support/sampling-cases.js";

samplingCases("2d-array");
