import { addon } from './addon/addon.js';

/**
 * Shuts Python down after the program's last `exit` listener, which may still use it.
 *
 * When the event loop runs out, the addon's clean-up hook does that. The other two ways out of
 * Node.js skip such hooks, and are covered here.
 */
export function stopAtExit(): void {
  const stop = (): void => addon.stop();

  // process.exit() calls this once the listeners have run.
  process.prependListener('exit', () => {
    const internals = process as { reallyExit?: (code: number) => never };
    const { reallyExit } = internals;
    if (reallyExit === undefined) return stop();
    internals.reallyExit = (code) => {
      stop();
      return reallyExit.call(process, code);
    };
  });

  // Node resets a signal whose last listener has gone.
  process.on('removeListener', (event) => event === 'SIGINT' && addon.flushOnCtrlC());

  // An uncaught exception only runs the listeners, so one is put last just before.
  process.on('uncaughtExceptionMonitor', () => {
    process.off('exit', stop).on('exit', stop);
  });
}
