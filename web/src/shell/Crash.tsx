import { Component, type ReactNode } from "react";
import { Failure } from "../backend/failure";
import { Problem } from "../parts/States";

/** Keeps a page that cannot be drawn from taking the navigation and the transfers with it. */
export class Crash extends Component<{ children: ReactNode }, { crashed: boolean }> {
  override state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  override render() {
    if (!this.state.crashed) return this.props.children;
    const failure = new Failure(
      "no",
      "this page could not be drawn",
      "Nothing is lost. The command line shows the same data.",
    );
    return <Problem failure={failure} retry={() => location.reload()} />;
  }
}
