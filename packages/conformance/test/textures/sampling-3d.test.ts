import { samplingCases } from "./support/sampling-cases.js";

samplingCases("3d");
