// Puts the page together, and brings it up to date for every picture.
import { Session } from './session';
import { Picture } from './picture/picture';
import { Curtain } from './ui/curtain';
import { byId } from './ui/dom';
import { Header } from './ui/header';
import { listenForKeys } from './ui/keys';
import { Labels } from './ui/labels';
import { Notes } from './ui/notes';
import { Notices, toast } from './ui/notices';
import { Panel } from './ui/panel';
import { Share } from './ui/share';
import { TakeActions } from './ui/take_actions';
import { TakeList } from './ui/take_list';
import { TransportBar } from './ui/transport_bar';
import { ViewTools } from './ui/view_tools';

/** Without WebGL the curtain says so, and the takes and notes still work. */
function pictureIfPossible(session: Session): Picture | undefined {
  try {
    return new Picture(byId('picture'), session.server);
  } catch (error) {
    console.error(error);
    return undefined;
  }
}

const session = new Session(toast);
const picture = pictureIfPossible(session);
const panel = new Panel(session);
const notes = new Notes(session);
const parts = [
  new Header(session),
  new Curtain(session, picture),
  new Notices(session, picture),
  new TransportBar(session),
  new TakeList(session),
  new TakeActions(session),
  new Share(session),
  panel,
  notes,
  ...(picture ? [new ViewTools(session, picture), new Labels(picture)] : []),
];
listenForKeys(session, () => {
  panel.openAt('notes');
  notes.focus();
});

function showPicture(timeMs: number): void {
  requestAnimationFrame(showPicture);
  const { feed, showsMarkers } = session;
  feed.advance(timeMs / 1000);
  picture?.draw(feed.moment?.from.scene ?? feed.scene, feed.moment, showsMarkers, timeMs / 1000);
  for (const part of parts) part.update();
}
requestAnimationFrame(showPicture);
