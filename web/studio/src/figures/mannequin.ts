/** The figure of examples/characters, as the golden tests keep it. */
export const MANNEQUIN = new URL(
  "../../../../tests/golden/characters/mannequin.tarsus",
  import.meta.url,
);
