// Secrets that are known by their own form, or by their place in a URL or a command.

/** `secret` ends the match. A pattern that begins with a lookbehind is many times slower. */
const after = (lead: string, secret: string) => new RegExp(`${lead}(?<secret>${secret})`, 'g')

const TOKENS = [
  String.raw`hf_[A-Za-z0-9]{20,200}`,
  String.raw`(?:sk|rk)-[\w-]{20,300}`,
  String.raw`(?:gh[pousr]|github_pat|wandb_v1|gsk)_\w{20,300}`,
  String.raw`(?:glpat|xox[abprs]|pypi)-(?=[\w-]*\d)[\w-]{10,400}`,
  String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
  String.raw`AIza[\w-]{35}`,
  String.raw`eyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]{8,2000}`,
]

/** Between two words of a command, on a shell line or in a printed list: `', b'`. */
const SPACE = String.raw`(?:\\?["']?,?(?:\s|\\\r?\n){1,80}|\\?["'],)(?:[bu]?\\?["'])?`
/** The rest of the same command. */
const ARGUMENTS = String.raw`(?:[^\n;|]|(?<=[\\,]\r?)\n){0,1000}?${SPACE}`
/** A quoted one may hold spaces. */
const ARGUMENT = String.raw`(?<=')[^'\n]{1,300}(?=')|(?<=")[^"\n]{1,300}?(?=\\?")|[^\s"']{1,300}`

/** Each leads up to a secret whose option has no telling name: `-p` is a port to other programs. */
const COMMANDS = [
  { lead: `wandb${SPACE}login${SPACE}(?:--relogin${SPACE})?`, secret: String.raw`\w{20,200}` },
  {
    lead: String.raw`curl\b${ARGUMENTS}(?:-[a-zA-Z]{0,5}[uU](?:${SPACE})?|--(?:proxy-)?user(?:=|${SPACE}))[^\s:"']{0,100}:`,
    secret: String.raw`[^\s"']{1,300}`,
  },
  {
    lead: String.raw`(?:(?:docker|podman|buildah|skopeo|oras|registry|az|oc)${SPACE}login|twine${SPACE}upload)\b${ARGUMENTS}-p(?:=|${SPACE})?`,
    secret: ARGUMENT,
  },
  { lead: `sshpass${SPACE}-p(?:${SPACE})?`, secret: ARGUMENT },
  { lead: String.raw`redis-cli\b${ARGUMENTS}-a${SPACE}`, secret: ARGUMENT },
  { lead: String.raw`mysql(?:dump)?(?=[\s"'\\])${ARGUMENTS}-p`, secret: ARGUMENT },
]

export const COMMAND_FORMS = COMMANDS.map(({ lead, secret }) =>
  after(String.raw`\b${lead}`, secret),
)

export const SECRET_FORMS = [
  after(String.raw`\b`, TOKENS.join('|')),
  after(String.raw`\bBearer `, String.raw`[\w.~+/=-]{8,2000}`),
  // A URL's password may hold / and @. In `host:8080/a?to=me@host` there is none.
  after(
    String.raw`://[^\s/:@]{0,100}:(?!\d{1,5}[/?#,])`,
    String.raw`(?:[^\s"'/]{1,2000}|[^\s"'@]{1,300})(?=@)`,
  ),
  after(String.raw`\bhttps?://`, String.raw`[^\s/:@?#"']{1,300}(?=(?::|:x-oauth-basic)?@)`),
  after(
    String.raw`[?&](?:[\w-]{0,20}[Ss]ignature|sig|hmac|jwt|AWSAccessKeyId)=`,
    String.raw`[^\s"'&;#]{1,2000}`,
  ),
  after(
    String.raw`(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)`,
    String.raw`[\w/:-]{10,300}`,
  ),
  // A private key's body, up to its END line. One that was cut off goes on while it is base64.
  after(
    '-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----',
    String.raw`[^]{1,12000}?(?=-----END )|(?:(?:\s|\\n){1,40}[A-Za-z\d+/=]{16,8000}){1,200}`,
  ),
  ...COMMAND_FORMS,
]
