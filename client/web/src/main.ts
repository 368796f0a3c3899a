// Puts the page together, and brings it up to date for every picture.
import { Address } from './address';
import { Session } from './session';
import { Picture } from './picture/picture';
import { Curtain } from './ui/curtain';
import { byId } from './ui/dom';
import { Header } from './ui/header';
import { listenForKeys } from './ui/keys';
import { Labels } from './ui/labels';
import { MediaTools } from './ui/media_tools';
import { NoteForm } from './ui/note_form';
import { Notes } from './ui/notes';
import { Notices, toast } from './ui/notices';
import { Panel } from './ui/panel';
import { Share } from './ui/share';
import { TakeActions } from './ui/take_actions';
import { TakeList } from './ui/take_list';
import { TransportBar } from './ui/transport_bar';
import { UploadForm } from './ui/upload_form';
import { UploadList } from './ui/upload_list';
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
const noteForm = new NoteForm(session);
const uploadList = new UploadList(session);
const parts = [
  new Address(session),
  new Header(session),
  new Curtain(session, picture),
  new Notices(session, picture),
  new TransportBar(session),
  new MediaTools(session, picture),
  new TakeList(session),
  new TakeActions(session),
  new Share(session),
  panel,
  noteForm,
  new Notes(session, noteForm),
  new UploadForm(
    session,
    () => panel.openAt('uploads'),
    (id) => (uploadList.awaited = id),
  ),
  uploadList,
  ...(picture ? [new ViewTools(session, picture), new Labels(picture)] : []),
];
listenForKeys(session, () => {
  panel.openAt('notes');
  noteForm.focus();
});

function showPicture(timeMs: number): void {
  requestAnimationFrame(showPicture);
  const { feed, showsMarkers } = session;
  if (session.may('operate')) void session.uploads.poll();
  feed.advance(timeMs / 1000);
  picture?.draw(feed.moment?.from.scene ?? feed.scene, feed.moment, showsMarkers, timeMs / 1000);
  for (const part of parts) part.update();
}
requestAnimationFrame(showPicture);
