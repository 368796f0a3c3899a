// The message in the middle of the picture, when there is nothing to see: why, and what to do.
import type { Session } from '../session';
import type { Picture } from '../picture/picture';
import { byId, sentence, setShown, setText, setTone, type Tone } from './dom';

interface Message {
  title: string;
  text: string;
  tone: Tone;
}

const NO_WEBGL: Message = {
  title: 'This browser cannot draw 3D',
  text: 'The viewer needs WebGL 2. Turn on graphics acceleration in the browser’s settings, try another browser, or open this link with sinew-view.',
  tone: 'bad',
};
const GPU_LOST: Message = {
  title: 'The browser stopped the picture',
  text: 'It should be back in a moment. If not, close other tabs and load the page again.',
  tone: 'warning',
};

const BEING_SOLVED = /^The take is being solved: /;

function messageFor({ feed, server, uploads }: Session): Message | undefined {
  const { connection, source, playback, moment } = feed;
  if (connection.state === 'refused') {
    return server.token
      ? {
          title: 'This link does not work',
          text: `${sentence(connection.reason)} Ask whoever sent it for a new one.`,
          tone: 'bad',
        }
      : {
          title: 'You need a link to watch',
          text: `${sentence(connection.reason)} The operator makes links with “sinew share”.`,
          tone: 'bad',
        };
  }
  if (connection.state === 'lost') {
    const advice = 'Check that Sinew is running and that you are online. This page keeps trying.';
    return {
      title: 'No connection',
      text: `${sentence(connection.reason)} ${advice}`,
      tone: 'bad',
    };
  }
  if (playback && BEING_SOLVED.test(playback.error) && !moment) {
    const text = `${sentence(playback.error.replace(BEING_SOLVED, ''))} It then plays by itself.`;
    return { title: 'Solving the take', text, tone: 'shared' };
  }
  if (playback?.error && !moment) {
    const text = `${sentence(playback.error)} The list of takes has all that this link can open.`;
    return { title: 'The take cannot be shown', text, tone: 'warning' };
  }
  if (source.kind === 'review' && playback?.take === '') {
    const text = 'It starts here by itself when the operator shows a take.';
    return { title: 'Waiting for the review', text, tone: 'shared' };
  }
  if (source.kind === 'live' && connection.state === 'open' && !moment && feed.stalled) {
    const text =
      'The capture appears here when the server sends frames. Meanwhile you can open a take.';
    const offer = uploads.list ? ' Or drop one here, to have it solved.' : '';
    return { title: 'Nothing is live', text: text + offer, tone: 'quiet' };
  }
  return undefined;
}

export class Curtain {
  private readonly curtain = byId('curtain');
  private readonly title = byId('curtain-title');
  private readonly text = byId('curtain-text');

  /** Without WebGL there is no picture. */
  constructor(
    private readonly session: Session,
    private readonly picture: Picture | undefined,
  ) {}

  update(): void {
    const { picture } = this;
    const message = !picture ? NO_WEBGL : picture.screen.lost ? GPU_LOST : messageFor(this.session);
    setShown(this.curtain, message !== undefined);
    if (!message) return;
    setText(this.title, message.title);
    setText(this.text, message.text);
    setTone(this.curtain, message.tone);
  }
}
