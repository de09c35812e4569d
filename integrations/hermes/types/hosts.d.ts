// The parts of the two SDKs that the panel uses, as Hermes documents them.

interface Window {
  __HERMES_PLUGIN_SDK__: {
    React: typeof import("react");
    fetchJSON<T>(url: string, init?: RequestInit): Promise<T>;
  };
  __HERMES_PLUGINS__: { register(name: string, component: import("react").ComponentType): void };
}

declare module "@hermes/plugin-sdk" {
  export const ROUTES_AREA: string;
  export const SIDEBAR_NAV_AREA: string;
  export const host: { navigate(path: string): void };

  export interface PluginContext {
    register(contribution: {
      id: string;
      area: string;
      title?: string;
      render?: () => import("react").ReactNode;
      data?: unknown;
    }): () => void;
    rest<T>(path: string, options?: { method?: string; body?: unknown; timeoutMs?: number }): Promise<T>;
  }
}
