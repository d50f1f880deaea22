// Two things that a run's page in the Prefect UI lacks: a link to the report, and progress cards that refresh.
(() => {
  const link = document.createElement("a");
  link.textContent = "Open the full report";
  link.style.cssText =
    "position:fixed;right:24px;bottom:24px;z-index:40;padding:10px 16px;border-radius:6px;" +
    "background:#0b5a8a;color:#fff;font-weight:600";
  let linked = null;

  async function update() {
    const flowRun = location.pathname.match(/\/flow-run\/([0-9a-f-]{36})/)?.[1];
    if (flowRun && flowRun === linked) return;
    link.remove();
    linked = null;
    if (!flowRun || document.hidden) return;
    // The UI fetches its data again only when the browser's tab comes back into view.
    if (location.search.includes("tab=Artifacts")) window.dispatchEvent(new Event("visibilitychange"));
    const headers = { Authorization: "Basic " + localStorage.getItem("prefect-password") };
    const reply = await fetch(`/api/flow_runs/${flowRun}`, { headers });
    const run = reply.ok ? await reply.json() : {};
    const runId = run.state_type === "COMPLETED" && run.name.match(/ (\d{8}-\d{6}-[0-9a-f]{4})$/)?.[1];
    if (runId) {
      link.href = `/reports/${runId}`;
      document.body.append(link);
      linked = flowRun;
      window.dispatchEvent(new Event("visibilitychange"));
    }
  }

  setInterval(() => update().catch(() => {}), 2000);
})();
