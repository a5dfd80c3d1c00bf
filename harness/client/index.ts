import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Report } from "../../specs/report.ts";
import { CLIENT_REQUIREMENTS } from "../../specs/requirements/client.ts";
import { UserError } from "../../specs/user-error.ts";
import { ALLOWED } from "../runner/allowances.ts";
import { NotRun } from "../runner/outcomes.ts";
import type { CommandLine } from "../runner/results.ts";
import { runSuite } from "../runner/run.ts";
import { select } from "../runner/selection.ts";
import type { Plan, Round, RunOptions } from "../runner/suite.ts";
import { CHECKS } from "./checks/index.ts";
import { type Setting, withSidecar } from "./run/sessions.ts";
import { clientStages } from "./run/stages.ts";
import { surveyed } from "./run/survey.ts";
import { Project } from "./sidecar/project.ts";
import { launchChromium } from "./subjects/browser.ts";
import { driverSubject } from "./subjects/driver.ts";
import { type ClientObject, objectSubject } from "./subjects/object.ts";
import { pageSubject, URL_MARK } from "./subjects/page.ts";
import type { Subject } from "./subjects/subject.ts";

export type { ClientObject } from "./subjects/object.ts";

/** A running GUI. It finds the sidecar through `{url}` in `page`, the discovery file in `cwd`, or `port` and `token`. */
export interface PageTarget {
  page: string;
  cwd?: string;
  port?: number;
  token?: string;
}

/** A driver's command for the shell, a page, or a JavaScript client. */
export type ClientSubject = { exec: string } | PageTarget | ClientObject;

export interface ClientOptions extends RunOptions {
  /** How long a step may take, beyond the 5 s that a client may wait: 5,000 unless given. */
  timeoutMs?: number;
  /** How long a driver may take to start, or a page to load: 20,000 unless given. */
  startTimeoutMs?: number;
  /** Adds a long outage, a long call and more random stories. */
  slow?: boolean;
}

const NOTHING_TO_RUN = "None of the selected checks can run on this client.";

/** The others look at what a page does not show: calls, each event, and heartbeats, which an `EventSource` cannot see. */
const PAGE_REQUIREMENTS = CLIENT_REQUIREMENTS.filter(({ id }) => {
  const { about = [], needs } = CHECKS.find((check) => check.id === id) ?? {};
  return (
    about.some((topic) => topic === "state" || topic === "conversation") && needs !== "library" && needs !== "process"
  );
});

interface Target {
  name: string;
  /** How the command line names it, if it can. */
  flags?: CommandLine["flags"];
  open(setting: Setting, round: Round): Subject | Promise<Subject>;
}

/** Plays the sidecar for a client. It rejects with a `UserError` when it cannot test. */
export async function checkClient(client: ClientSubject, options: ClientOptions = {}): Promise<Report> {
  const { timeoutMs = ALLOWED.timeout, startTimeoutMs = ALLOWED.start, slow = false, strict } = options;
  const { name, flags, open } = targetOf(client);

  async function plan(round: Round): Promise<Plan> {
    const { seed, secrets, time, transport, signal } = round;
    const setting = { timeoutMs, startTimeoutMs, slow, seed, secrets, time, transport, signal };
    const stages = clientStages(await open(setting, round), setting, round);
    const given = { seed, timeout: options.timeoutMs, "start-timeout": options.startTimeoutMs, slow, strict };
    return {
      subject: { kind: "client", name },
      stages,
      conclude(outcomes) {
        const problems = [...outcomes.values()].map(({ problem }) => problem);
        if (!problems.every((problem) => problem instanceof NotRun)) return;
        throw new UserError(NOTHING_TO_RUN, problems[0]?.message);
      },
      commandLine: (only, { level }) =>
        flags && { words: ["client"], flags: { ...flags, only, ...given, strict: strict || level === "should" } },
    };
  }
  const requirements = "page" in client ? PAGE_REQUIREMENTS : CLIENT_REQUIREMENTS;
  const only = select(CLIENT_REQUIREMENTS, options).flatMap((one) => (requirements.includes(one) ? one.id : []));
  if (only.length === 0)
    throw new UserError(NOTHING_TO_RUN, "A page cannot show them. They need a driver: use --exec.");
  return runSuite({ requirements, plan }, { ...options, only, skip: [] });
}

function targetOf(client: ClientSubject): Target {
  if ("page" in client) return pageTarget(client);
  if (!("exec" in client)) return { name: "a client object", open: () => objectSubject(client) };
  const { exec } = client;
  return {
    name: exec,
    flags: { exec },
    open: (setting) =>
      withSidecar({ ...setting, has: new Set(), topic: "state" }, {}, (s) =>
        driverSubject(exec, s.launch, setting.startTimeoutMs),
      ),
  };
}

function pageTarget({ page, cwd, port, token }: PageTarget): Target {
  const folder = cwd && resolve(cwd);
  return {
    name: page,
    flags: { page, cwd: folder, port, token: token && { variable: "UCL_TOKEN" } },
    async open(setting, { afterwards, secrets }) {
      if (token) secrets.add(token);
      if (!/^(https?|file):\/\//i.test(page)) {
        throw new UserError(
          "--page must be a URL that begins with http://, https:// or file://.",
          'For example: "http://localhost:5173/?sidecar={url}".',
        );
      }
      if (!URL_MARK.test(page) && !folder && !(port && token)) {
        throw new UserError(
          "The page has no way to find the suite's sidecar.",
          "Put {url} in its URL, give --cwd for the discovery file, or give both --port and --token.",
        );
      }
      if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
        throw new UserError(
          `--cwd ${folder} is not a folder.`,
          "Name the project folder that the GUI's server watches.",
        );
      }
      const project = folder ? new Project(folder) : undefined;
      await project?.claim();
      afterwards(() => project?.leave());
      const browser = await launchChromium();
      afterwards(() => browser.close());
      const address = project || port || token ? { project, port, token } : undefined;
      return surveyed(pageSubject(browser, page, address, setting.startTimeoutMs), setting);
    },
  };
}
