# Rules for the agent that operates Emberfall, a small online role-playing game.
# Ops keeps this file. The agent keeps memo.md.
version: 1.5.0

rules:
  # Releases
  - id: deploy-branch
    text: Deploy only from the release branch.
  - id: staging-soak
    text: Run every build on the staging realm before it goes live.
  - id: restart-warning
    text: Warn players 15 minutes before a restart.
  - id: tournament-freeze
    text: Never restart a realm during a tournament.

  # World data
  - id: backup-first
    text: Back up the world database before every migration.
  - id: backup-retention
    text: Keep world backups for 30 days.
  - id: save-files
    text: Never edit player save files by hand.
  - id: item-restores
    text: Restore lost items with `realmctl restore`, and record the ticket number.

  # Running the realms
  - id: realm-capacity
    text: Cap each realm at 150 players.
  - id: payment-retries
    text: Retry a failed shop payment at most 2 times.
  - id: crash-dumps
    text: Attach the crash dump to every incident ticket.
  - id: outage-paging
    text: Page ops when a realm is down for more than 5 minutes.

  # Players
  - id: ban-approval
    text: Get approval from a moderator before banning a player.
  - id: player-privacy
    text: Never post player email addresses in chat.
  - id: patch-notes
    text: Publish patch notes in the launcher.

changelog:
  - id: cl-1
    version: 1.0.0
    date: 2026-01-12
    note: First rules, for the open beta.
  - id: cl-2
    version: 1.1.0
    date: 2026-01-26
    change: added
    rule: backup-first
    note: A failed migration cost the players a day of progress.
  - id: cl-3
    version: 1.1.0
    date: 2026-01-26
    change: changed
    rule: restart-warning
    was: Warn players 5 minutes before a restart.
    note: A dungeon boss takes longer than five minutes.
  - id: cl-4
    version: 1.2.0
    date: 2026-02-09
    change: added
    rule: tournament-freeze
    note: A restart cut off the winter final.
  - id: cl-5
    version: 1.2.0
    date: 2026-02-09
    change: changed
    rule: patch-notes
    was: Publish patch notes on the forum.
    note: The forum is closing.
  - id: cl-6
    version: 1.3.0
    date: 2026-02-23
    change: removed
    rule: nightly-reboot
    was: Reboot every realm nightly with `reboot-realms.sh` to clear the memory leak.
    note: The leak is fixed, and the script is gone.
  - id: cl-7
    version: 1.3.0
    date: 2026-02-23
    change: added
    rule: crash-dumps
    note: Without a dump, nobody could find the cause of a crash.
  - id: cl-8
    version: 1.3.0
    date: 2026-02-23
    change: changed
    rule: payment-retries
    was: Retry a failed shop payment at most 5 times.
    note: Some players were charged twice.
  - id: cl-9
    version: 1.4.0
    date: 2026-03-06
    change: added
    rule: player-privacy
    note: Support pasted an address into the guild channel.
  - id: cl-10
    version: 1.4.0
    date: 2026-03-06
    change: changed
    rule: deploy-branch
    was: Deploy from the main branch.
    note: Main now takes unreviewed merges.
  - id: cl-7bed3d
    version: 1.5.0
    date: 2026-12-25
    change: changed
    rule: realm-capacity
    was: Cap each realm at 200 players.
    note: Taken from the memo.
