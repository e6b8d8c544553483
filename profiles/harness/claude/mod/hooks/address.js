// Maestro writes this file anew for each copy of the mod.
export const addressFile = "";
export const lean = false;
