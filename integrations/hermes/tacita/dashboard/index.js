// The dashboard wants a component before this script ends, so the panel follows it lazily.
{
  const { React, fetchJSON } = window.__HERMES_PLUGIN_SDK__;

  /** @type {import("./panel.js").Rest} */
  const rest = (path, { method, body }) =>
    fetchJSON(`/api/plugins/tacita${path}`, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });

  const Page = React.lazy(async () => {
    const { panel } = await import("./panel.js");
    return { default: panel(React, rest).Page };
  });
  const Tab = () => React.createElement(React.Suspense, null, React.createElement(Page));

  window.__HERMES_PLUGINS__.register("tacita", Tab);
}
