import { decodeBuffer } from 'encoding-sniffer';
import { parseFeed } from 'feedsmith';
import { type Download, download } from './download.js';

export interface Post {
  title?: string;
  date?: string;
  link?: string;
}

/** The feed's posts by date, newest first. Those with no date follow, in the feed's own order. */
export async function newestPosts(url: URL, count: number, signal: AbortSignal): Promise<Post[]> {
  const page = await download(url, signal);
  if (!page.ok) throw new Error(`${url.host} answered with HTTP ${page.status}. Check the feed's address.`);
  return postsOf(parse(page))
    .map((post) => ({ post, time: Date.parse(post.date ?? '') || Number.MIN_SAFE_INTEGER }))
    .sort((a, b) => b.time - a.time)
    .slice(0, count)
    .map(({ post }) => ({ ...post, link: post.link && (URL.parse(post.link, page.url)?.href ?? post.link) }));
}

function parse({ url, body, contentType }: Download): ReturnType<typeof parseFeed<string>> {
  const transportLayerEncodingLabel = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  try {
    return parseFeed(decodeBuffer(body, { transportLayerEncodingLabel, defaultEncoding: 'utf-8' }));
  } catch {
    throw new Error(`${url} is not an RSS or Atom feed. Give the address of the feed itself, not of the site.`);
  }
}

function postsOf({ format, feed }: ReturnType<typeof parse>): Post[] {
  switch (format) {
    case 'atom':
      return (feed.entries ?? []).map(({ title, published, updated, links }) => ({
        title: title?.value,
        date: published ?? updated,
        link: links?.find(({ rel = 'alternate' }) => rel === 'alternate')?.href,
      }));
    case 'rss':
      return (feed.items ?? []).map(({ title, pubDate, dc, link }) => ({
        title,
        date: pubDate ?? dc?.dates?.[0],
        link,
      }));
    case 'rdf':
      return (feed.items ?? []).map(({ title, dc, link }) => ({ title, date: dc?.dates?.[0], link }));
    case 'json':
      return (feed.items ?? []).map(({ title, date_published, url }) => ({ title, date: date_published, link: url }));
  }
}
