export const help = `Usage: rhea-jms <command> [options]

Commands:
  info <queue>…               Show how many messages and consumers queues have
  peek <queue>                List its messages, and leave them there
  send <queue> [body]         Send one message. Without a body, read standard input
  replay <queue>              Send each dead letter back to where it came from
  purge <queue>               Delete its messages, after asking
  unsubscribe <subscription>  Delete a durable subscription, after asking
  pools [pool]                List the running replicas of pools with remote control
  pause <pool>                Pause every replica of a pool, also those that start later
  resume <pool>               Resume them

Options:
  --url <url>           The broker. Default: the variable AMQP_URL
  --watch               info: redraw a table each second. Piped, print a line of JSON
  --waiting             peek: the messages that are delayed or wait for a retry
  --max <n>             peek, replay, purge: at most n messages. peek shows 1000 by default
  --selector <text>     peek, replay, purge: only the messages that match this JMS selector
  --id <id>             peek, replay, purge: only this message. peek shows it whole
  --body <text>         replay --id: its new body, or - for standard input
  --to <queue>          replay: send them all to this queue
  --replicas <n>        pools, pause, resume: wait for n processes, and fail with fewer
  --json                Print the result as JSON
  -y, --yes             Do not ask
  -h, --help            Show this
  -v, --version         Show the version

Examples:
  export AMQP_URL=amqp://user:secret@localhost:5672
  rhea-jms pause billing
  rhea-jms peek orders.dead
  rhea-jms replay orders.dead --selector "deadLetterError LIKE '%timeout%'" --max 20
  echo '{"id": 7}' | rhea-jms send orders
  rhea-jms replay orders.dead --id ID:7 --body - < mended.json
  rhea-jms info orders payments --watch

Exit codes:
  0    Done
  1    Failed, done only in part, or not confirmed
  2    The command line is wrong
  3    No connection, or the login or a permission was refused
  4    No such queue, subscription or message, or no answer from the pool
  130  Interrupted
`;
