// Fetches the server's GLB files, and tells how far each has come.
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { reasonOf, type Server, ServerError } from '../net/server';
import { readGlb } from './read_glb';

const MOST_KEPT_FILES = 4;
const RETRY_MS = 2000;

/** One user's wish for a model. */
export interface Order {
  /** What to tell of it while it loads or if it fails; empty when all is well. */
  news: string;
  failed: boolean;
  cancelled: boolean;
}

interface Download {
  bytes: Promise<ArrayBuffer>;
  onProgress: Set<(share: number) => void>;
}

export class Models {
  private readonly downloads = new Map<string, Download>();
  private readonly orders = new Set<Order>();

  constructor(
    private readonly server: Server,
    private readonly onLoad: () => void,
  ) {}

  get pending(): Order[] {
    for (const order of this.orders) {
      if (order.cancelled || !order.news) this.orders.delete(order);
    }
    return [...this.orders];
  }

  /** Each order gets a copy of its own, which `use` may refuse by throwing. */
  order(route: string, name: string, use: (model: GLTF) => void | Promise<void>): Order {
    const order = { news: `Loading ${name}`, failed: false, cancelled: false };
    const load = async () => {
      const bytes = await this.fetchWithRetries(route, order, (share) => {
        order.news = `Loading ${name}: ${Math.floor(100 * share)}%`;
      });
      if (!bytes) return;
      const model = await readGlb(bytes);
      if (!order.cancelled) await use(model);
      order.news = '';
      this.onLoad();
    };
    load().catch((error) => {
      order.failed = true;
      order.news = `${name} cannot be shown: ${reasonOf(error)}`;
    });
    this.orders.add(order);
    return order;
  }

  private async fetchWithRetries(route: string, order: Order, onProgress: (share: number) => void) {
    while (!order.cancelled) {
      const download = this.downloadOf(route);
      download.onProgress.add(onProgress);
      try {
        return await download.bytes;
      } catch (error) {
        this.downloads.delete(route);
        const passes = error instanceof ServerError && (error.status === 0 || error.status > 500);
        if (!passes) throw error;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } finally {
        download.onProgress.delete(onProgress);
      }
    }
    return undefined;
  }

  // The server lets nothing be cached, and one take after another has the same characters.
  private downloadOf(route: string): Download {
    const onProgress = new Set<(share: number) => void>();
    const download = this.downloads.get(route) ?? {
      onProgress,
      bytes: this.server.download(route, (share) => onProgress.forEach((tell) => tell(share))),
    };
    this.downloads.delete(route);
    this.downloads.set(route, download);
    for (const oldest of [...this.downloads.keys()].slice(0, -MOST_KEPT_FILES)) {
      this.downloads.delete(oldest);
    }
    return download;
  }
}
