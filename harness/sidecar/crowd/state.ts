import { show } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { expectEqual, expectThat } from "../steps/expect.ts";
import { read } from "../steps/routes.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { type Borrowed, expectValue } from "../steps/state.ts";

const TURNS = 3;

/** One client that keeps setting a subsystem, and one that keeps reading it. Its versions count up. */
export class StateRace {
  private readonly mark = unique("race");
  private version = 0;

  constructor(
    private readonly s: Sidecar,
    readonly subsystem: Borrowed,
  ) {}

  async play(): Promise<void> {
    if (this.version === 0) await this.change();
    let writing = true;
    const writer = async () => {
      for (let turn = 0; turn < TURNS; turn++) await this.change();
    };
    const reader = async () => {
      for (let [seen, reads] = [0, 0]; writing && reads < 10 * TURNS; reads++) seen = await this.readAfter(seen);
    };
    const written = writer().finally(() => {
      writing = false;
    });
    // A writer that went on after the reader's finding would look like a sidecar that changes its own state.
    const both = [written, reader()];
    await Promise.all(both).finally(() => Promise.allSettled(both));
  }

  /** Large enough for a copy to take time. */
  private valueOf(version: unknown) {
    const copies = Array.from({ length: 300 }, () => ({ version }));
    return { conformance: { mark: this.mark, version }, "conformance-copies": copies };
  }

  /** Nobody else sets this subsystem, so its value must show and stay. */
  private async change(): Promise<void> {
    const value = this.valueOf(++this.version);
    await this.subsystem.set(value);
    await expectValue(this.s, this.subsystem, value);
  }

  private async readAfter(seen: number): Promise<number> {
    const { name } = this.subsystem;
    const reply = await read(this.s, "/state");
    const value = this.subsystem.valueIn(reply);
    const { mark, version } = fieldsOf(fieldsOf(value).conformance);
    const evidence = { shown: [reply], actual: show(value) };
    const what = `The value of ${name} in GET /state`;
    expectThat(mark === this.mark, `${what} was neither the old one nor the new one during a change.`, evidence);
    expectEqual(`${what} while it was being set`, value, this.valueOf(version), reply);
    expectThat(Number(version) >= seen, `${what} went back from its version ${seen} to ${version}.`, evidence);
    return Number(version);
  }
}
