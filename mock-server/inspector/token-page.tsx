import { Empty } from "./ui/feedback.tsx";

export function TokenPage({ title }: { title: string }) {
  return (
    <main class="whole-page">
      <div role="alert">
        <Empty icon="lock" title={title}>
          Open the inspector link that <code>ucl-conformance mock</code> printed, or paste its token here. Each start
          has a new one, unless you give <code>--token</code>.
        </Empty>
      </div>
      <form class="row">
        <input name="session" aria-label="Token" placeholder="Token" autocomplete="off" required />
        <button type="submit" class="primary">
          Connect
        </button>
      </form>
    </main>
  );
}
