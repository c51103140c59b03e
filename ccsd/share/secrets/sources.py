"""What a tool call or a question says about the text that it brings."""

import re

from ccsd.claude import tools
from ccsd.share.secrets.names import PASSWORD_STEMS, SPEAKS_OF_A_PASSWORD, has_telling_word
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Source, mentions

_SECRET_FILES = {
    "environment": r"[\w.-]*\.env(?:rc)?(?:\.(?!example|sample|template|dist)[\w-]+)*|\.dev\.vars",
    "logins": r"[._](?:netrc|pgpass|my\.cnf|npmrc|pypirc|git-credentials|htpasswd|s3cfg|boto)"
    r"|shadow|userlist\.txt|rclone\.conf|\.(?:authinfo|msmtprc|fetchmailrc|erlang\.cookie)"
    r"|(?:auth|logins?|accounts)\.(?:txt|json|toml|csv)|wpa_supplicant\.conf|users\.acl",
    "a tool's settings": r"\.docker/config\.json|\.kube/config|kubeconfig|gh/hosts\.yml"
    r"|\.bundle/config|\.(?:terraformrc|sentryclirc|databrickscfg)|vault\.ya?ml",
    "keys": r"id_(?:rsa|dsa|ecdsa|ed25519)|[\w.-]+\.(?:key|pem|ppk|tfvars|tfstate)",
    "a telling name": r"[\w.-]*(?:secret|credential|creds|passw|[._-]pass|token|api[_-]?key)s?"
    r"(?:or)?d?s?(?:[_-]\w+)?(?:\.(?:txt|json|ya?ml|toml|ini|conf|cfg|csv|properties))?"
    r"|\.?secrets/[\w.-]+|[\w.-]*(?:recovery|backup)[_-]codes[\w.-]*",
}
_SECRET_COMMANDS = {
    "the environment": r"printenv|env(?= *(?:$|\|))|heroku config|(?:railway|netlify) (?:var|env)",
    "a variable": r"(?:echo|printf) [^|;&]*\$\{?\w*(?:PASS|PWD_|_PW|SECRET|TOKEN|KEY)",
    "a password manager": r"(?:go)?pass (?:show|generate|\S+/)|op (?:read|item get)|bw get"
    r"|lpass show|security find-\w+-password|secret-tool lookup|keyring get"
    r"|git credential[\w-]* (?:fill|get)",
    "a store of secrets": r"vault (?:kv|read|write|login|token|operator)|doppler secrets"
    r"|secretsmanager|ssm (?:get|put)-parameter|keyvault secret|gcloud secrets|secrets?[ :]set"
    r"|(?:kubectl|oc) [^|;&]*(?:get|create) secrets?[ /](?!-[nA])",
    "a deployment's state": r"terraform (?:output|state|show)|pulumi config",
    "decryption": r"sops (?:-d|--decrypt|decrypt)|(?:gpg|age) [^|;&]*(?:-d|--decrypt)\b"
    r"|ansible-vault (?:view|decrypt)|credentials:show|base64 (?:-d|-D|--decode)",
    "a new secret": r"openssl rand|pwgen|mkpasswd|diceware|wg gen|/dev/u?random|rails secret"
    r"|secrets\.token_|randomBytes|key:generate|get_random_secret_key|generate_key",
    "a token": r"auth[ :](?:token|print-)|(?:get|create|print)[ -][\w-]*(?:token|password|key)"
    r"|(?:tokens?|keys?)[ :](?:create|list|show)|credentials? (?:show|reset|list)|list-keys",
    "a query": r"(?i:select [^;]{0,200}(?:passw|secret|token|api_?key)[^;]{0,200} from)"
    r"|(?:jq|yq|config(?: get| --get)?|redis-cli[^|;&]* (?i:get)) [^|;&]*"
    r"(?i:passw|secret|token|api[_-]?key)",
}
_CHECKSUMS = (
    r"(?:sha\d*|md5|b[23]|ck)sum|md5|openssl (?:dgst|sha|md5)|hashlib|Get-FileHash"
    r"|docker|podman|crictl|git|[\w.-]+[.-]lock(?:\.\w+)?|go\.sum|SHA256SUMS"
)
_CODE = lazy(
    r"\.(?:py|pyi|go|rs|[cm]?[jt]sx?|java|kt|scala|swift|rb|php|cs|c|h|cc|cpp|hpp|dart|exs?|lua)\Z"
)
_FILE = "|".join(_SECRET_FILES.values())
_SECRET_FILE = lazy(rf"(?i)(?:^|[/\\])(?:{_FILE})\Z")
_SECRET_COMMAND = lazy(rf"(?<![\w-])(?:{'|'.join(_SECRET_COMMANDS.values())})", re.M)
_CHECKSUM = lazy(rf"(?<![\w.-])(?:{_CHECKSUMS})(?![\w.-])")
_READS_OR_WRITES = lazy(
    r"(?:\b(?:cat|head|tail|bat|less|sed|awk|cut|jq|yq|tee) |> ?(?=\S+(?:$| [<|;&])))"
    r"((?:'[^'\n]*'|[^|;&\n])*)",
    re.M,
)
_HERE_DOCUMENT = lazy(r"(?s)(<<-? ?['\"]?(\w+)[^\n]*).*?(?:\n\2\b|\Z)")
_SEARCHES = lazy(r"\b(?:grep|rg)\b(?: -\S+)* (?:'[^']*'|\"[^\"]*\"|\S+)([^|;&\n]*)")
_ASKS_FOR_ONE = lazy(
    r"(?i)\b(?:paste|provide|send|give me|share|enter|tell me|you have|need (?:the|your|an?)|what)"
    r"\b(?:(?![.?!]\s).){0,80}?(?<![a-z])(?:password|passphrase|secret|token|key|credential"
    r"|pin)s?(?![a-z])"
    r"|(?:password|secret|token|key)[^.?\n]{0,60}[.?]? (?:\w+ ){0,3}(?:paste|send|share) it"
    r"|[請请需].{0,30}(?:密[碼码鑰钥]|金鑰|令牌|key|token)"
)
_ASKS_FOR_AN_ID = lazy(r"(?i)\b(?:commit|revision|hash|id)\b[^.?]*\?")
_SPEAKS_OF_A_KEY = lazy(r"(?i)\b(?:token|key)\b")
_LONGEST_COMMAND = 2000
_END_OF_A_REPLY = 300


def of_file(path: str) -> Source:
    name = path[-200:]
    if _CODE.search(name):
        return Source.CODE
    if _SECRET_FILE.search(name):
        return Source.SECRETS
    return Source.CHECKSUMS if _CHECKSUM.match(name.rpartition("/")[2]) else Source.UNKNOWN


def of_command(command: str) -> Source:
    command = _HERE_DOCUMENT.sub(r"\1", command[:_LONGEST_COMMAND])
    operands = " ".join(_READS_OR_WRITES.findall(command) + _SEARCHES.findall(command)).split()
    files = {of_file(operand.strip("\"')")) for operand in operands if not operand.startswith("-")}
    if Source.SECRETS in files or _SECRET_COMMAND.search(command):
        return Source.SECRETS
    if _CHECKSUM.search(command):
        return Source.CHECKSUMS
    return Source.SEARCH if _SEARCHES.search(command) else Source.UNKNOWN


def of_call(name: str, given: tools.Input) -> Source:
    if command := given.get("command") or given.get("query") or given.get("sql"):
        return of_command(str(command))
    if "file_path" in given or "path" in given:
        source = of_file(str(given.get("file_path") or given.get("path")))
        return Source.SEARCH if source is Source.UNKNOWN and name == "Grep" else source
    if has_telling_word(name.rpartition("__")[2]):  # as in `mcp__vault__read_secret`
        return Source.SECRETS
    return Source.SEARCH if name == "Grep" else Source.UNKNOWN


def of_answer(question: str) -> Source:
    end = question[-_END_OF_A_REPLY:]
    if not mentions(end, f"{PASSWORD_STEMS}|token|key|pin|密|金鑰|令牌"):  # a quick look first
        return Source.UNKNOWN
    if _ASKS_FOR_ONE.search(end):
        return Source.SECRETS
    if _ASKS_FOR_AN_ID.search(end):
        return Source.UNKNOWN
    is_spoken_of = SPEAKS_OF_A_PASSWORD.search(end) or _SPEAKS_OF_A_KEY.search(end)
    return Source.AFTER_TALK_OF_ONE if is_spoken_of else Source.UNKNOWN


def lines_from_secret_files(output: str) -> str:
    """grep names the file of each line that it prints."""
    lines = re.findall(r"(?m)^([\w./@-]{3,200}):(?:\d+:)?(.+)", output)
    secret = {path for path in {path for path, _ in lines} if of_file(path) is Source.SECRETS}
    return "\n".join(line for path, line in lines if path in secret and re.search("[./]", path))
