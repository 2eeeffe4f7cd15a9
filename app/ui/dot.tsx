import { Fragment } from "react";

/** Separates two facts. It is drawn on a space, so it goes where the line breaks. */
export function Dot() {
  return (
    <>
      <span className="text-[0px]/0">&nbsp;·</span>
      <span className="bg-[radial-gradient(circle,currentColor_0.75px,transparent_1.25px)] [word-spacing:0.6em]">
        {" "}
      </span>
    </>
  );
}

export const withDots = (text: string) =>
  text.split(" · ").map((fact, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the facts have no identity but their place
    <Fragment key={index}>
      {index > 0 && <Dot />}
      {fact}
    </Fragment>
  ));
