//! What `--help` prints below the flags.

pub const ASKGRID: &str = "\
Examples:
  askgrid                                         Open the screen; with nothing set up, on the demo agent
  askgrid ask 'average arrival delay by carrier'  Ask once and print the answer
  askgrid agents add sales projects/P/locations/global/dataAgents/NAME
  askgrid --agent sales                           Begin a context with that agent
  askgrid contexts export ID --output report.html

Environment:
  ASKGRID_HOME   One folder for the settings (config.toml) and the data
  ASKGRID_TOKEN  A bearer token for the agent that you name

Exit codes:
  0 completed   1 failed, cancelled or cut off   2 wrong usage or settings   3 waiting for a reply or sign-in
  4 tables differ, or an answer is not as expected";

pub const ASK: &str = "\
Examples:
  askgrid ask 'average arrival delay by carrier from JFK'
  askgrid ask --context ID 'by month'
  askgrid ask --format csv 'flights by origin' > flights.csv
  askgrid ask --output delays.xlsx - < question.txt";

pub const SQL: &str = "\
Examples:
  askgrid sql --context ID 'SELECT * FROM flights_by_origin ORDER BY 2'
  askgrid sql --context ID --load targets.csv 'SELECT * FROM flights_by_origin JOIN targets USING (origin)'";

pub const COMPARE: &str = "\
Examples:
  askgrid compare last-week.csv this-week.xlsx
  askgrid compare ID:1 ID:4 --key region --tolerance 0.5%
  askgrid compare targets.csv ID --output changes.xlsx

The exit code is 0 if the values are the same, and 4 if they differ.";

pub const RUN: &str = "\
Examples:
  askgrid run weekly.toml --set month=August --against last --output weekly.html
  askgrid run questions.txt --agent sales --agent sales-v2 --repeat 3 --junit agent.xml

A routine:
  agent = \"demo\"
  [parameters]
  month = \"July\"
  [[question]]
  ask = \"flights by origin in {month}\"
  expect = { rows = 3 }";
