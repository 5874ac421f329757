// Were its spelling lost, this would be an integer, and `big` in main.ts would wrap.
export const STEP = 65536.0;
