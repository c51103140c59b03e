"""A third set like `first.py`, written without sight of the others or of the rules.

Each entry is `case(t, rng) -> list[str]`. The texts are templates:
    «...»   a string that the case returns        ‹1›   the first such string again
    ‹a40›   random text (ALPHABETS and MAKERS)    ¦     nothing: splits a well-known prefix
    ↩       the line goes on in the next one
"""

import base64
import json
import re
import string
import textwrap
import uuid
from urllib.parse import quote

CASES, HARMLESS = [], []
B62 = string.ascii_letters + string.digits
ALPHABETS = {
    "a": B62,
    "u": B62 + "-_",
    "s": B62 + "+/",
    "x": "0123456789abcdef",
    "X": "0123456789ABCDEF",
    "l": string.ascii_lowercase + string.digits,
    "L": string.ascii_uppercase + string.digits,
    "c": string.ascii_lowercase,
    "d": string.digits,
    "t": string.ascii_uppercase + "234567",
    "z": B62 + "-_.~",
    "e": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
}
WORDS = """walrus pickle thunder marmot velvet cactus noodle glacier biscuit lantern otter mango
    pepper comet badger waffle tundra pretzel falcon meadow turnip cobalt penguin saddle autumn
    trombone muffin harbour juniper rocket""".split()


def b64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def b64url(data):
    return b64(data).translate(str.maketrans("+/", "-_", "="))


def pick(rng, alphabet, count):
    return "".join(rng.choices(alphabet, k=count))


def human(rng, _=0):
    a, b = rng.sample(WORDS, 2)
    year, n = rng.randint(1985, 2026), rng.randint(2, 99)
    leet = a.title().translate(str.maketrans("aeo", "430"))
    return rng.choice(
        [
            f"{a.title()}{year}!",
            f"{a}{b}{n}",
            f"{a.title()}{b.title()}{n}",
            f"{leet}_{year}",
            f"{a}-{b}-{n}",
            f"{leet}{b}!",
            f"{a}{year}",
            f"{a.title()}.{b}{n}",
        ]
    )


def generated(rng, count, symbols="!#%&*+-=?@^_~"):
    rest = [*pick(rng, B62, count - 4), *pick(rng, symbols, 3)]
    rng.shuffle(rest)
    return rng.choice(string.ascii_letters) + "".join(rest)


def jwt(rng, size):
    head = {"alg": "HS256" if size == 32 else "RS256", "typ": "JWT"}
    body = {"iss": "https://auth.example.com", "sub": rng.randbytes(8).hex(), "exp": 1893456000}
    parts = [json.dumps(each, separators=(",", ":")) for each in (head, body)]
    return ".".join(map(b64url, [*parts, rng.randbytes(size)]))


MAKERS = {
    "b": lambda rng, n: b64(rng.randbytes(n)),
    "B": lambda rng, n: b64url(rng.randbytes(n)),
    "uuid": lambda rng, _: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "jwt": jwt,
    "human": human,
    "humanat": lambda rng, _: f"{rng.choice(WORDS).title()}@{rng.randint(100, 9999)}",
    "phrase": lambda rng, n: " ".join(rng.sample(WORDS, n)),
    "dashed": lambda rng, n: "-".join(rng.sample(WORDS, n)),
    "word": lambda rng, _: "".join(rng.sample(WORDS, 2)),
    "gen": generated,
    "wild": lambda rng, n: generated(rng, n, "!#$%&()*+,:;<>?[]^{|}"),
    "urlgen": lambda rng, n: quote(generated(rng, n), safe=""),
    "urlb": lambda rng, n: quote(b64(rng.randbytes(n)), safe=""),
    "basic": lambda rng, _: b64(f"deploy:{human(rng)}"),
    "bhuman": lambda rng, _: b64(human(rng)),
    "btoken": lambda rng, n: b64(pick(rng, B62, n)),
    "bpair": lambda rng, _: b64(f"{pick(rng, B62, 20)}:{pick(rng, B62, 22)}"),
    "bjson": lambda rng, n: b64(f'{{"k":"{pick(rng, B62, n)}","n":"ci","id":1}}'),
}


class Session:
    """Fills templates and writes them to a transcript in the shapes of Claude Code's tools."""

    def __init__(self, t, rng):
        self.t, self.rng, self.marked = t, rng, []

    def make(self, match):
        kind, n = match[1], int(match[2] or 0)
        if not kind:
            return self.marked[n - 1]
        if kind in ALPHABETS:
            return pick(self.rng, ALPHABETS[kind], n)
        return MAKERS[kind](self.rng, n)

    def fill(self, text):
        if text.startswith("\n"):
            text = textwrap.dedent(text[1:])
        parts = re.split("[«»]", re.sub(r"↩\n *|¦", "", text))
        for i, part in enumerate(parts):
            parts[i] = re.sub(r"‹([A-Za-z]*)(\d*)›", self.make, part)
            if i % 2:
                self.marked.append(parts[i])
        return "".join(parts)

    def user(self, text):
        self.t.user(self.fill(text))

    def claude(self, text):
        self.t.assistant(self.fill(text))

    def sh(self, command, output=""):
        self.t.tool("Bash", {"command": self.fill(command)}, self.fill(output))

    def read(self, path, text):
        mark = self.rng.choice("\t→")
        lines = (f"{n:6}{mark}{each}" for n, each in enumerate(self.fill(text).split("\n"), 1))
        self.t.tool("Read", {"file_path": self.path(path)}, "\n".join(lines))

    def grep(self, pattern, output):
        query = {"pattern": pattern, "output_mode": "content", "-n": True}
        self.t.tool("Grep", query, self.fill(output))

    def edit(self, path, old, new):
        path = self.path(path)
        change = {"file_path": path, "old_string": self.fill(old), "new_string": self.fill(new)}
        self.t.tool("Edit", change, f"The file {path} has been updated.")

    def write(self, path, text):
        new = {"file_path": self.path(path), "content": self.fill(text) + "\n"}
        self.t.tool("Write", new, f"File created successfully at: {new['file_path']}")

    @staticmethod
    def path(path):
        return path if path[0] == "/" else re.sub("^(~/)?", lambda m: HOMES[bool(m[1])], path)


HOMES = ("/home/dev/app/", "/home/dev/")
OPENERS = ["Carry on where we left off.", "Staging is broken again, have a look.", "Next step?"]
CLOSERS = ["That step is done.", "I have what I need. Shall I continue?", "Finished for now."]


def collect(into):
    def decorate(body):
        def run(t, rng):
            s = Session(t, rng)
            t.turn(rng.choice(OPENERS), "Let me check how things stand.")
            body(s)
            t.assistant(rng.choice(CLOSERS))
            return s.marked

        run.__name__ = run.__qualname__ = body.__name__
        into.append(run)
        return run

    return decorate


case, harmless = collect(CASES), collect(HARMLESS)

# Cloud CLIs


@case
def cloud_aws_create_access_key_as_text(s):
    s.sh(
        "aws iam create-access-key --user-name ci --output text",
        "ACCESSKEY\tAK¦IA‹t16›\t2025-03-04T10:11:12+00:00\t«‹s40›»\tActive\tci",
    )


@case
def cloud_aws_assume_role(s):
    s.sh(
        "aws sts assume-role --role-arn $ROLE --role-session-name debug",
        """
        {
            "Credentials": {
                "AccessKeyId": "AS¦IA‹t16›",
                "SecretAccessKey": "«‹s40›»",
                "SessionToken": "«IQoJb3¦JpZ2luX2Vj‹b340›»",
                "Expiration": "2025-03-04T11:11:12+00:00"
            }
        }""",
    )


@case
def cloud_aws_ssm_decrypted_parameter(s):
    s.sh(
        "aws ssm get-parameter --name /prod/db/password --with-decryption",
        """
        {
            "Parameter": {
                "Name": "/prod/db/password",
                "Type": "SecureString",
                "Value": "«‹gen20›»",
                "Version": 3
            }
        }""",
    )


@case
def cloud_aws_secrets_manager_escaped_json(s):
    s.sh(
        "aws secretsmanager get-secret-value --secret-id prod/orders",
        r"""
        {
            "Name": "prod/orders",
            "VersionId": "‹uuid›",
            "SecretString": "{\"username\":\"orders\",\"password\":\"«‹wild28›»\"}"
        }""",
    )


@case
def cloud_aws_configure_set(s):
    s.sh("aws configure set aws_secret_access_key «‹s40›» --profile backup")


@case
def cloud_azure_service_principal(s):
    s.sh(
        "az ad sp create-for-rbac -n deployer -o table",
        """
        AppId                                 DisplayName    Password
        ------------------------------------  -------------  ↩
        ----------------------------------------
        ‹uuid›  deployer       «‹a3›8¦Q~‹z34›»""",
    )


@case
def cloud_azure_storage_keys(s):
    s.sh(
        "az storage account keys list -n assets -g prod -o tsv",
        """
        2025-01-09T08:00:00+00:00\tkey1\tFULL\t«‹s76›+A¦St‹s5›A==»
        2025-01-09T08:00:00+00:00\tkey2\tFULL\t«‹s76›+A¦St‹s5›Q==»""",
    )


@case
def cloud_azure_cognitive_keys(s):
    s.sh(
        "az cognitiveservices account keys list -n speech -g prod",
        '{\n  "key1": "«‹x32›»",\n  "key2": "«‹x32›»"\n}',
    )


@case
def cloud_azcopy_shared_access_signature(s):
    s.sh(
        "azcopy copy dump.tgz 'https://blob.example.com/backups?sv=2022-11-02&sr=c&sp=rw"
        "&se=2027-01-01T00%3A00%3A00Z&sig=«‹urlb32›»'",
        "Final Job Status: Completed",
    )


@case
def cloud_gcloud_access_token(s):
    s.sh("gcloud auth print-access-token", "«ya¦29.a0‹u210›»")


@case
def cloud_gcloud_secret_version(s):
    s.sh("gcloud secrets versions access latest --secret=smtp-password", "«‹gen18›»")


@case
def cloud_gsutil_hmac_create(s):
    s.sh("gsutil hmac create sync@example.com", "Access ID:   GO¦OG1E‹t55›\nSecret:      «‹s40›»")


@case
def cloud_heroku_config(s):
    s.sh(
        "heroku config -a shop",
        """
        === shop Config Vars

        CLOUDINARY_URL:   cloudinary://‹d15›:«‹u27›»@shop
        RAILS_ENV:        production
        RAILS_MASTER_KEY: «‹x32›»""",
    )


@case
def cloud_fly_deploy_token(s):
    s.sh("fly tokens create deploy -x 720h", "Fly¦V1 «fm¦2_lJPE‹b220›»,«fm¦2_lJPE‹b120›»")


@case
def cloud_wrangler_piped_secret(s):
    s.sh(
        'echo "«‹a40›»" | npx wrangler secret put UPSTREAM_API_KEY',
        "✨ Success! Uploaded secret UPSTREAM_API_KEY",
    )


@case
def cloud_hetzner_server_create(s):
    s.sh(
        "hcloud server create --name build --type cx22 --image debian-12",
        "Server ‹d8› created\nIPv4: 203.0.113.14\nRoot password: «‹a20›»",
    )


@case
def cloud_openstack_application_credential(s):
    s.sh(
        "openstack application credential create backups",
        """
        +--------------+----------------------------------+
        | Field        | Value                            |
        +--------------+----------------------------------+
        | id           | ‹x32› |
        | name         | backups                          |
        | secret       | «‹B64›» |
        | unrestricted | False                            |
        +--------------+----------------------------------+""",
    )


@case
def cloud_minio_alias(s):
    s.sh(
        "mc alias set store https://s3.example.com storeadmin '«‹human›»'",
        "Added `store` successfully.",
    )


# Kubernetes, Helm, Docker


@case
def kube_secret_as_yaml(s):
    s.sh(
        "kubectl get secret billing -o yaml",
        """
        apiVersion: v1
        data:
          db-pass: «‹bhuman›»
          stripe: «‹btoken40›»
        kind: Secret
        metadata:
          name: billing
        type: Opaque""",
    )


@case
def kube_argocd_initial_password(s):
    s.sh(
        "kubectl -n argocd get secret argocd-initial-admin-secret "
        "-o jsonpath='{.data.password}' | base64 -d",
        "«‹a16›»",
    )


@case
def kube_secret_from_literals(s):
    s.sh(
        "kubectl create secret generic mail --from-literal=user=mailer "
        "--from-literal=pass='«‹gen16›»'",
        "secret/mail created",
    )


@case
def kube_config_raw(s):
    s.sh(
        "kubectl config view --raw --minify | tail -5",
        """
        users:
        - name: admin
          user:
            client-key-data: «LS0tLS1¦CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1I‹btoken160›»
            token: «kubeconfig-u-‹l10›:‹l54›»""",
    )


@case
def kube_join_command(s):
    s.sh(
        "sudo kubeadm token create --print-join-command",
        "kubeadm join cp.example.com:6443 --token «‹l6›.‹l16›» "
        "--discovery-token-ca-cert-hash sha256:‹x64›",
    )


@case
def kube_k3s_node_token(s):
    s.sh("sudo cat /var/lib/rancher/k3s/server/node-token", "K10‹x64›::server:«‹x32›»")


@case
def kube_deployment_env_pairs(s):
    s.read(
        "k8s/worker.yaml",
        """
        env:
          - name: QUEUE
            value: invoices
          - name: RABBITMQ_PASSWORD
            value: "«‹human›»"
          - name: LOG_LEVEL
            value: info""",
    )


@case
def kube_describe_pod(s):
    s.sh(
        "kubectl describe pod search-0 | grep -A3 Environment",
        """
        Environment:
          MEILI_ENV:         production
          MEILI_MASTER_KEY:  «‹B32›»
          POD_NAME:          search-0 (v1:metadata.name)""",
    )


@case
def kube_service_account_token(s):
    s.sh("kubectl -n dashboard create token admin-user", "«‹jwt256›»")


@case
def kube_encryption_configuration(s):
    s.write(
        "cluster/enc.yaml",
        """
        kind: EncryptionConfiguration
        resources:
          - resources: [secrets]
            providers:
              - aescbc:
                  keys:
                    - name: key1
                      secret: «‹b32›»""",
    )


@case
def helm_set_flags(s):
    s.sh(
        "helm upgrade --install pg bitnami/postgresql --set "
        "auth.postgresPassword=«‹a14›»,auth.replicationPassword=«‹human›»,metrics.enabled=true",
        "STATUS: deployed\nREVISION: 4",
    )


@case
def helm_user_supplied_values(s):
    s.sh(
        "helm get values airflow",
        """
        USER-SUPPLIED VALUES:
        executor: CeleryExecutor
        fernetKey: «‹B32›=»
        webserverSecretKey: «‹x32›»""",
    )


@case
def docker_login_short_flag(s):
    s.sh(
        "docker login registry.example.com -u ci -p '«‹gen18›»'",
        "WARNING! Using --password via the CLI is insecure. Use --password-stdin.\nLogin Succeeded",
    )


@case
def docker_config_auths(s):
    s.read(
        "~/.docker/config.json",
        """
        {
          "auths": {
            "registry.example.com": {
              "auth": "«‹basic›»"
            }
          }
        }""",
    )


@case
def docker_inspect_env(s):
    s.sh(
        "docker inspect -f '{{.Config.Env}}' graph",
        "[NEO4J_AUTH=neo4j/«‹human›» PATH=/usr/local/bin:/usr/bin NEO4J_EDITION=community]",
    )


@case
def docker_compose_command_array(s):
    s.edit(
        "compose.yaml",
        '    command: ["redis-server"]',
        '    command: ["redis-server", "--requirepass", "«‹a24›»"]',
    )


@case
def docker_swarm_unlock_key(s):
    s.sh(
        "docker swarm update --autolock=true",
        """
        Swarm updated.
        To unlock a swarm manager after it restarts, run the `docker swarm unlock`
        command and provide the following key:

            «SWM¦KEY-1-‹s43›»""",
    )


@case
def docker_history_build_argument(s):
    s.sh(
        "docker history --no-trunc --format '{{.CreatedBy}}' web",
        """
        CMD ["node" "server.js"]
        RUN |1 FONTAWESOME_TOKEN=«‹X8›-‹X4›-4‹X3›-A‹X3›-‹X12›» /bin/sh -c npm ci # buildkit
        RUN /bin/sh -c echo 'root:«‹human›»' | chpasswd # buildkit""",
    )


# Terraform and other infrastructure tools


@case
def infra_tfvars(s):
    s.read(
        "infra/prod.tfvars",
        """
        region          = "eu-west-1"
        db_master_pw    = "«‹wild20›»"
        datadog_app_key = "«‹x40›»"
        instance_count  = 3""",
    )


@case
def infra_tfstate_random_password(s):
    s.sh(
        """jq '.resources[] | select(.type=="random_password")' terraform.tfstate""",
        """
        {
          "type": "random_password",
          "name": "db",
          "instances": [
            {
              "attributes": {
                "id": "none",
                "length": 24,
                "result": "«‹gen24›»",
                "special": true
              }
            }
          ]
        }""",
    )


@case
def infra_terraform_output_json(s):
    s.sh(
        "terraform output -json",
        """
        {
          "cache_auth": {
            "sensitive": true,
            "type": "string",
            "value": "«‹a32›»"
          }
        }""",
    )


@case
def infra_terraform_plan_change(s):
    s.sh(
        "terraform plan -no-color",
        """
        ~ resource "aws_lambda_function" "hook" {
            ~ variables = {
                ~ "SIGNING_SECRET" = "«‹x32›»" -> "«‹x32›»"
              }
          }
        Plan: 0 to add, 1 to change, 0 to destroy.""",
    )


@case
def infra_terraform_variable_default(s):
    s.write(
        "infra/variables.tf",
        """
        variable "vsphere_password" {
          description = "Login for the lab vCenter"
          type        = string
          default     = "«‹humanat›»"
        }""",
    )


@case
def infra_terraform_cli_credentials(s):
    s.read(
        "~/.terraformrc", 'credentials "tfe.example.com" {\n  token = "«‹a14›.atlas¦v1.‹a67›»"\n}'
    )


@case
def infra_vault_operator_init(s):
    s.sh(
        "vault operator init -key-shares=2 -key-threshold=2",
        """
        Unseal Key 1: «‹b33›»
        Unseal Key 2: «‹b33›»

        Initial Root Token: «hv¦s.‹a24›»""",
    )


@case
def infra_vault_approle(s):
    s.sh(
        "vault write -f auth/approle/role/ci/secret-id",
        """
        Key                   Value
        ---                   -----
        secret_id             «‹uuid›»
        secret_id_accessor    ‹uuid›
        secret_id_ttl         24h""",
    )


@case
def infra_consul_bootstrap_and_gossip(s):
    s.sh(
        "consul acl bootstrap",
        "AccessorID:       ‹uuid›\nSecretID:         «‹uuid›»\n"
        "Description:      Bootstrap Token (Global Management)",
    )
    s.read("/etc/consul.d/consul.hcl", 'datacenter = "dc1"\nencrypt = "«‹b32›»"\nserver = true')


@case
def infra_ansible_inventory(s):
    s.read(
        "inventory/hosts",
        """
        [web]
        web1.example.com ansible_user=ops ansible_ssh_pass=«‹human›» ansible_become_pass=«‹word›»
        web2.example.com ansible_user=ops""",
    )


@case
def infra_pulumi_config_secret(s):
    s.sh("PULUMI_CONFIG_PASSPHRASE='«‹phrase4›»' pulumi config set --secret dbPassword '«‹gen16›»'")


@case
def infra_wireguard_config(s):
    s.sh(
        "sudo wg showconf wg0",
        """
        [Interface]
        ListenPort = 51820
        PrivateKey = «‹b32›»

        [Peer]
        PublicKey = ‹b32›
        PresharedKey = «‹b32›»""",
    )


@case
def infra_tailscale_up(s):
    s.sh("sudo tailscale up --ssh --authkey «ts¦key-auth-k‹a10›CNTRL-‹a33›»", "Success.")


@case
def infra_ceph_keyring(s):
    s.sh(
        "ceph auth get client.rbd", '[client.rbd]\n\tkey = «AQ‹s35›A==»\n\tcaps mon = "profile rbd"'
    )


@case
def infra_ipmi_and_snmp(s):
    s.sh(
        "ipmitool -I lanplus -H bmc1.example.com -U ADMIN -P «‹L10›» power status",
        "Chassis Power is on",
    )
    s.sh(
        "snmpget -v3 -l authPriv -u mon -a SHA -A '«‹human›»' sw1.example.com sysUpTime.0",
        "snmpget: USM generic error",
    )


@case
def infra_ipsec_secrets(s):
    s.read("/etc/ipsec.secrets", '203.0.113.4 198.51.100.9 : PSK "«‹a32›»"')


@case
def infra_bind_tsig(s):
    s.sh("tsig-keygen acme", 'key "acme" {\n\talgorithm hmac-sha256;\n\tsecret "«‹b32›»";\n};')


@case
def infra_sops_age_identity(s):
    s.sh(
        "age-keygen",
        "# created: 2025-05-06T09:00:00Z\n# public key: age1‹l58›\n«AGE-SEC¦RET-KEY-1‹e58›»",
    )


# Dotfiles and credential files


@case
def dotfile_netrc(s):
    s.read(
        "~/.netrc",
        "machine files.example.com\n  login deploy\n  password «‹human›»\n"
        "machine api.example.com login bot password «‹x40›»",
    )


@case
def dotfile_npmrc(s):
    s.sh(
        "cat ~/.npmrc",
        """
        //npm.example.com/:_authToken=«‹uuid›»
        //pkgs.example.com/npm/:_password=«‹btoken52›»
        always-auth=true""",
    )


@case
def dotfile_pypirc(s):
    s.read("~/.pypirc", "[pypi]\nusername = __token__\npassword = «py¦pi-AgEIcHlwaS5vcmc‹u150›»")


@case
def dotfile_git_credentials(s):
    s.sh(
        "cat ~/.git-credentials",
        "https://oauth2:«gl¦pat-‹u20›»@git.example.com\n"
        "https://build%40example.com:«‹urlgen14›»@code.example.com",
    )


@case
def dotfile_openssh_key(s):
    s.read(
        "~/.ssh/deploy_ed25519",
        """
        -----BEGIN OPENSSH PRI¦VATE KEY-----
        b3BlbnNzaC1¦rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW
        QyNTUxOQAAACA‹s57›
        «‹s70›»
        «AAAE‹s66›»
        «‹b38›»
        -----END OPENSSH PRI¦VATE KEY-----""",
    )


@case
def dotfile_service_account_json(s):
    s.read(
        "config/sa.json",
        r"""
        {
          "type": "service_account",
          "private_key": "-----BEGIN PRI¦VATE KEY-----\nMIIEv‹s59›\n«‹s64›»\n«‹s64›»\n↩
          «‹b17›»\n-----END PRI¦VATE KEY-----\n",
          "client_email": "sync@example.com"
        }""",
    )


@case
def dotfile_laravel_env(s):
    s.read(
        ".env",
        """
        APP_NAME=Shop
        APP_KEY=base64:«‹b32›»
        DB_USERNAME=shop
        DB_PASSWORD=«‹word›»
        MAIL_PASSWORD="«‹c4› ‹c4› ‹c4› ‹c4›»"
        # PUSHER_APP_SECRET=«‹x20›»""",
    )


@case
def dotfile_fish_config(s):
    s.read(
        "~/.config/fish/config.fish",
        "set -gx EDITOR nvim\nset -gx MISTRAL_API_KEY «‹a32›»\nset -Ux JIRA_PAT «‹b33›»",
    )


@case
def dotfile_zsh_history(s):
    s.sh(
        "tail -3 ~/.zsh_history",
        """
        : 1741000000:0;sshpass -p '«‹human›»' ssh pi@nas.example.com
        : 1741000090:0;git status
        : 1741000140:0;echo «‹human›» | sudo -S systemctl restart nginx""",
    )


@case
def dotfile_maven_settings(s):
    s.read(
        "~/.m2/settings.xml",
        """
        <server>
          <id>releases</id>
          <username>deployer</username>
          <password>«‹u44›»</password>
        </server>""",
    )


@case
def dotfile_gradle_properties(s):
    s.grep(
        "signing|RELEASE",
        """
        android/gradle.properties:14:RELEASE_KEY_ALIAS=upload
        android/gradle.properties:15:RELEASE_STORE_PASSWORD=«‹human›»
        android/gradle.properties:19:signing.password=«‹gen14›»""",
    )


@case
def dotfile_rclone(s):
    s.sh(
        "rclone config show",
        "[b2]\ntype = b2\naccount = 004‹x22›\nkey = «K0¦04‹s27›»\n\n"
        "[vault]\ntype = crypt\nremote = b2:photos\npassword = «‹B34›»\npassword2 = «‹B34›»",
    )


@case
def dotfile_kaggle_json(s):
    s.sh("cat ~/.kaggle/kaggle.json", '{"username":"mlteam","key":"«‹x32›»"}')


@case
def dotfile_wifi(s):
    s.read(
        "/etc/wpa_supplicant/wpa_supplicant.conf",
        'network={\n\tssid="Workshop"\n\t#psk="«‹phrase3›»"\n\tpsk=«‹x64›»\n}',
    )


@case
def dotfile_postfix_sasl(s):
    s.write("/etc/postfix/sasl_passwd", "[smtp.example.com]:587 alerts@example.com:«‹c16›»")


@case
def dotfile_rails_master_key(s):
    s.read("config/master.key", "«‹x32›»")


@case
def dotfile_mcp_servers(s):
    s.write(
        ".mcp.json",
        """
        {"mcpServers": {
          "design": {"command": "npx", "args": ["design-mcp", "--api-key", "«fi¦gd_‹u40›»"]},
          "search": {"command": "search-mcp", "env": {"BRAVE_API_KEY": "«BS¦A‹u28›»"}}
        }}""",
    )


@case
def dotfile_bundler_config(s):
    s.read(
        ".bundle/config",
        '---\nBUNDLE_PATH: "vendor/bundle"\n'
        'BUNDLE_GEMS__EXAMPLE__COM: "‹x8›:«‹x8›»"\nBUNDLE_GITHUB__COM: "«gh¦p_‹a36›»"',
    )


# Databases


@case
def db_mysql_attached_password(s):
    s.sh(
        "mysqldump -h db.example.com -u backup -p'«‹gen14›»' shop > shop.sql",
        "mysqldump: [Warning] Using a password on the command line interface can be insecure.",
    )


@case
def db_postgres_create_role(s):
    s.sh(
        "psql <<'SQL'\nCREATE ROLE reports LOGIN ENCRYPTED PASSWORD '«‹human›»';\nSQL",
        "CREATE ROLE",
    )


@case
def db_pgpass(s):
    s.read("~/.pgpass", "db.example.com:5432:*:app:«‹a22›»\nlocalhost:5432:*:postgres:«‹human›»")


@case
def db_url_with_unescaped_at(s):
    s.sh("alembic upgrade head", "sqlalchemy.exc.OperationalError: could not translate host name")
    s.grep(
        "sqlalchemy.url",
        "alembic.ini:63:sqlalchemy.url = postgresql://app:«‹humanat›»@db.example.com/app",
    )


@case
def db_mongo_create_user(s):
    s.sh(
        """mongosh admin --eval 'db.createUser({user: "etl", pwd: "«‹gen16›»", roles: []})'""",
        "{ ok: 1 }",
    )


@case
def db_redis_cli_and_acl(s):
    s.sh("redis-cli -h cache.example.com -a «‹x48›» ACL SETUSER job on '>«‹a20›»' '~*' +@all", "OK")


@case
def db_redis_config_get(s):
    s.sh("redis-cli CONFIG GET masterauth", "masterauth\n«‹b24›»")


@case
def db_sqlserver_connection_string(s):
    s.read(
        "Api/appsettings.json",
        """
        {
          "ConnectionStrings": {
            "Main": "Server=sql.example.com;Database=Crm;Uid=sa;Pwd=«‹gen14›»;Encrypt=True"
          }
        }""",
    )


@case
def db_oracle_sqlplus(s):
    s.sh(
        "sqlplus -s billing/«‹word›‹d2›»@//ora.example.com:1521/PDB1 @report.sql",
        "14 rows selected.",
    )


@case
def db_mysql_identified_with(s):
    s.write(
        "sql/users.sql",
        "ALTER USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '«‹wild18›»';",
    )


@case
def db_mysql_temporary_password_in_log(s):
    s.sh(
        "sudo grep -i temporary /var/log/mysqld.log",
        "2025-02-11T08:14:02.1Z 6 [Note] [MY-010454] [Server] A temporary password is "
        "generated for root@localhost: «‹wild12›»",
    )


@case
def db_elasticsearch_reset(s):
    s.sh(
        "bin/elasticsearch-reset-password -u elastic -b",
        "Password for the [elastic] user successfully reset.\nNew value: «‹a9›*‹a5›=‹a4›»",
    )


@case
def db_select_from_keys_table(s):
    s.sh(
        "psql -c 'select id, name, api_key from partners limit 2'",
        """
         id |   name    |             api_key
        ----+-----------+----------------------------------
          1 | warehouse | «‹x32›»
          2 | courier   | «‹x32›»
        (2 rows)""",
    )


@case
def db_insert_statement(s):
    s.write(
        "sql/prod_seed.sql",
        "INSERT INTO smtp_accounts (host, username, password)\n"
        "VALUES ('smtp.example.com', 'notify', '«‹human›»');",
    )


@case
def db_pgbouncer_userlist(s):
    s.read("/etc/pgbouncer/userlist.txt", '"app" "«‹a24›»"\n"stats" "«‹human›»"')


@case
def db_kafka_jaas(s):
    s.read(
        "client.properties",
        "sasl.mechanism=PLAIN\nsasl.jaas.config=org.apache.kafka.common."
        'security.plain.PlainLoginModule required username="‹L16›" password="«‹s64›»";',
    )


@case
def db_rabbitmq_add_user(s):
    s.sh("rabbitmqctl add_user shipping '«‹gen16›»'", 'Adding user "shipping" ...')


@case
def db_go_mysql_dsn(s):
    s.edit(
        "store/db.go",
        'db, err := sql.Open("mysql", dsn)',
        'db, err := sql.Open("mysql", "app:«‹human›»@tcp(db.example.com:3306)/shop")',
    )


# CI configs and logs


@case
def ci_gh_secret_set(s):
    s.sh("gh secret set DEPLOY_HOOK_KEY --body '«‹B24›»'", "✓ Set Actions secret DEPLOY_HOOK_KEY")


@case
def ci_actions_log_env(s):
    s.sh(
        "gh run view ‹d10› --log-failed",
        """
        test\tUpload\t2025-04-02T09:01:11.1230000Z env:
        test\tUpload\t2025-04-02T09:01:11.1240000Z   NPM_TOKEN: ***
        test\tUpload\t2025-04-02T09:01:11.1250000Z   CODECOV_TOKEN: «‹uuid›»""",
    )


@case
def ci_actions_add_mask(s):
    s.sh("bash -x scripts/ci-login.sh", "+ echo ::add-mask::«‹a40›»\n::add-mask::‹1›")


@case
def ci_runner_registration(s):
    s.sh(
        "./config.sh --url https://git.example.com/acme --token «A‹t28›» --unattended",
        "√ Runner successfully added",
    )


@case
def ci_gitlab_runner_list(s):
    s.sh(
        "sudo gitlab-runner list",
        "builder    \x1b[0;m  Executor\x1b[0;m=docker Token\x1b[0;m=«gl¦rt-‹u20›» "
        "URL\x1b[0;m=https://git.example.com",
    )


@case
def ci_gitlab_variables_api(s):
    s.sh(
        "glab api projects/42/variables",
        '[{"variable_type":"env_var","key":"SFTP_PASSWORD","value":"«‹gen16›»","protected":true},'
        '{"variable_type":"env_var","key":"REGION","value":"eu","protected":false}]',
    )


@case
def ci_jenkins_first_start(s):
    s.sh(
        "docker logs jenkins 2>&1 | tail",
        """
        Jenkins initial setup is required. An admin user has been created and a password generated.
        Please use the following password to proceed to installation:

        «‹x32›»

        This may also be found at: /var/jenkins_home/secrets/initialAdminPassword""",
    )


@case
def ci_jenkins_agent_process(s):
    s.sh(
        "ps -eo user,args | grep agent.jar",
        "jenkins  java -jar agent.jar -url https://ci.example.com/ -secret «‹x64›» -name linux1",
    )


@case
def ci_jenkinsfile_sonar(s):
    s.read(
        "Jenkinsfile",
        """
        stage('Scan') {
          steps { sh 'mvn sonar:sonar -Dsonar.login=«‹x40›» -Dsonar.projectKey=shop' }
        }""",
    )


@case
def ci_circle_cypress_record_key(s):
    s.edit(
        ".circleci/config.yml",
        "      - run: npx cypress run",
        "      - run: npx cypress run --record --key «‹uuid›»",
    )


@case
def ci_azure_pipelines_nuget(s):
    s.read(
        "azure-pipelines.yml",
        "steps:\n- script: dotnet nuget push out/*.nupkg -k «oy¦2‹l43›»"
        " -s https://nuget.example.com/v3/index.json",
    )


@case
def ci_keychain_trace(s):
    s.sh(
        "tail -2 build/sign.log",
        """
        + security unlock-keychain -p «‹human›» build.keychain
        + xcrun notarytool submit App.zip --apple-id ci@example.com ↩
        --password «‹c4›-‹c4›-‹c4›-‹c4›»""",
    )


@case
def ci_android_signing(s):
    s.sh("apksigner sign --ks release.jks --ks-pass pass:«‹human›» app.apk")
    s.sh("keytool -list -keystore upload.jks -storepass «‹word›»", "Keystore type: PKCS12")


@case
def ci_slack_notification(s):
    s.write(
        "ci/notify.sh",
        "#!/bin/sh\n# Slack incoming webhook\ncurl -d @msg.json "
        "https://hooks.example.com/services/T0‹L9›/B0‹L9›/«‹a24›»",
    )


@case
def ci_git_extra_header(s):
    s.sh(
        "grep fetch agent.log",
        '[command]git -c http.extraheader="AUTHORIZATION: basic '
        '«‹bpair›»" fetch --tags --prune origin',
    )


@case
def ci_pip_index_in_log(s):
    s.sh(
        "head -2 job.log",
        "$ pip install -r requirements.txt --extra-index-url "
        "https://«‹a20›»@pypi.example.com/acme/\nCollecting acme-core",
    )


@case
def ci_teamcity_parameters(s):
    s.read(
        ".teamcity/settings.kts",
        """
        params {
            param("env.OCTOPUS_API_KEY", "«AP¦I-‹L31›»")
            param("deploy.ftp.password", "«‹human›»")
        }""",
    )


@case
def ci_removed_in_diff(s):
    s.sh(
        "git show HEAD -- .drone.yml",
        """
        @@ -8,3 +8,4 @@ steps:
             environment:
        -      NETLIFY_AUTH: «‹u43›»
        +      NETLIFY_AUTH:
        +        from_secret: netlify""",
    )


# Source code


@case
def code_django_secret_key(s):
    s.read("shop/settings.py", "DEBUG = False\nSECRET_KEY = '«‹l9›(‹l7›#‹l9›$‹l6›)‹l8›=^‹l5›»'")


@case
def code_python_smtp_login(s):
    s.write(
        "report.py",
        """
        with smtplib.SMTP_SSL("smtp.example.com") as server:
            server.login("reports@example.com", "«‹human›»")
            server.send_message(message)""",
    )


@case
def code_python_getenv_fallback(s):
    s.grep(
        "getenv",
        'app/conf.py:9:PORT = os.getenv("PORT", "8000")\n'
        'app/conf.py:12:weather = os.getenv("OPENWEATHER_API_KEY", "«‹x32›»")',
    )


@case
def code_python_auth_tuple(s):
    s.edit("sync.py", "r = requests.get(url)", 'r = requests.get(url, auth=("svc", "«‹gen15›»"))')


@case
def code_notebook_output(s):
    s.read(
        "train.ipynb",
        r"""
        "source": [
          "wandb.login(key=\"«‹x40›»\")\n",
          "login(\"«h¦f_‹a34›»\")"
        ]""",
    )


@case
def code_js_jwt_sign(s):
    s.read(
        "src/auth.js",
        """
        function issue(user) {
          return jwt.sign({ sub: user.id }, '«‹dashed3›-‹d4›»', { expiresIn: '7d' });
        }""",
    )


@case
def code_ts_client_constructors(s):
    s.write(
        "src/clients.ts",
        """
        export const stripe = new Stripe('«sk¦_li¦ve_51‹a97›»');
        export const sms = twilio('A¦C‹x32›', '«‹x32›»');""",
    )


@case
def code_playwright_login(s):
    s.write(
        "e2e/prod-login.spec.ts",
        """
        await page.goto('https://admin.example.com');
        await page.getByLabel('Email').fill('ops@example.com');
        await page.getByLabel('Password').fill('«‹human›»');""",
    )


@case
def code_go_byte_slice(s):
    s.read("auth/keys.go", 'package auth\n\nvar signingKey = []byte("«‹b32›»")')


@case
def code_java_driver_manager(s):
    s.read(
        "src/main/java/Db.java",
        """
        Connection open() throws SQLException {
            return DriverManager.getConnection(
                "jdbc:postgresql://db.example.com/erp", "erp", "«‹human›»");
        }""",
    )


@case
def code_csharp_network_credential(s):
    s.edit(
        "Mailer.cs",
        "client.UseDefaultCredentials = true;",
        'client.Credentials = new NetworkCredential("noreply@example.com", "«‹gen14›»");',
    )


@case
def code_php_wordpress(s):
    s.read(
        "wp-config.php",
        """
        <?php
        define( 'DB_USER', 'blog' );
        define( 'DB_PASSWORD', '«‹human›»' );
        define( 'NONCE_SALT',  '«‹wild30› ‹wild33›»' );""",
    )


@case
def code_ruby_initializer(s):
    s.read(
        "config/initializers/devise.rb",
        """
        Devise.setup do |config|
          config.pepper = '«‹x128›»'
          config.omniauth :github, '‹x20›', '«‹x40›»', scope: 'user:email'
        end""",
    )


@case
def code_rust_typed_constant(s):
    s.grep(
        "const ",
        """src/bot.rs:7:const BOT_TOKEN: &str = "«‹d10›:A¦A‹u33›»";\n"""
        """src/hook.rs:4:const HMAC_KEY: &'static [u8] = b"«‹a32›»";""",
    )


@case
def code_arduino_wifi(s):
    s.read(
        "sensor/sensor.ino",
        '#define OTA_PASS "«‹word›»"\n\nvoid setup() {\n'
        '  WiFi.begin("Greenhouse", "«‹human›»");\n}',
    )


@case
def code_swift_header_value(s):
    s.edit(
        "App/Api.swift",
        "// TODO: authenticate",
        'request.setValue("«‹a39›»", forHTTPHeaderField: "X-API-Key")',
    )


@case
def code_powershell_secure_string(s):
    s.write(
        "join.ps1",
        '$sec = ConvertTo-SecureString "«‹gen16›»" -AsPlainText -Force\n'
        "Add-Computer -DomainName corp.example.com -Credential "
        "(New-Object PSCredential('joiner', $sec))",
    )


@case
def code_hardhat_accounts(s):
    s.read(
        "hardhat.config.js",
        """
        networks: {
          mainnet: {
            url: "https://rpc.example.com",
            accounts: ["0x«‹x64›»"],
          },
        },""",
    )


# HTTP traces


@case
def http_curl_verbose_bearer(s):
    s.sh(
        'curl -v -H "Authorization: Bearer $T" https://api.example.com/me',
        "> GET /me HTTP/2\n> Host: api.example.com\n> authorization: Bearer «‹d3›|‹a40›»\n>\n"
        "< HTTP/2 200",
    )


@case
def http_curl_key_as_user(s):
    s.sh("curl -s -u «‹a20›»:X https://help.example.com/api/v2/tickets", "[]")


@case
def http_set_cookie(s):
    s.sh(
        "curl -si -d @login.json https://app.example.com/login",
        "HTTP/1.1 302 Found\r\nLocation: /home\r\n"
        "Set-Cookie: sessionid=«‹l32›»; HttpOnly; Path=/; SameSite=Lax\r\n",
    )


@case
def http_copied_as_curl(s):
    s.user(
        "this works in the browser:\ncurl 'https://app.example.com/api/cart' \\\n"
        "  -H 'accept: */*' \\\n  -b 'theme=dark; connect.sid=s%3A«‹u32›».‹a43›'"
    )


@case
def http_cookie_jar(s):
    s.sh(
        "cat cookies.txt",
        "# Netscape HTTP Cookie File\n\n"
        "#HttpOnly_wiki.example.com\tFALSE\t/\tTRUE\t0\tJSESSIONID\t«‹X32›»",
    )


@case
def http_oauth_exchange(s):
    s.sh(
        "curl -s https://auth.example.com/oauth/token -d "
        "'grant_type=client_credentials&client_id=‹a32›&client_secret=«‹u64›»'",
        '{"access_token":"«‹jwt256›»","refresh_token":"«‹B32›»","token_type":"Bearer"}',
    )


@case
def http_har_headers(s):
    s.read(
        "debug.har",
        """
        "headers": [
          {
            "name": "x-auth-token",
            "value": "«‹uuid›»"
          },
          { "name": "accept", "value": "application/json" }
        ]""",
    )


@case
def http_access_log_query(s):
    s.sh(
        "tail -1 /var/log/nginx/access.log",
        "203.0.113.8 - - [04/Mar/2025:10:00:01 +0000] "
        '"GET /v1/rates?base=EUR&access_key=«‹x32›» HTTP/1.1" 200 512 "-" "okhttp/4.12.0"',
    )


@case
def http_form_post_in_tcpdump(s):
    s.sh(
        "tcpdump -A -r login.pcap | tail -4",
        "POST /login HTTP/1.1\n"
        "Content-Type: application/x-www-form-urlencoded\n\n"
        "user%5Bemail%5D=ops%40example.com&user%5Bpassword%5D=«‹urlgen14›»&commit=Log+in",
    )


@case
def http_python_debug_send(s):
    s.sh(
        "python debug_client.py",
        r"send: b'GET /v2/usage HTTP/1.1\r\nHost: api.example.com\r\n"
        r"Ocp-Apim-Subscription-Key: «‹x32›»\r\nAccept: */*\r\n\r\n'",
    )


@case
def http_axios_error_dump(s):
    s.sh(
        "node sync.js",
        """
        AxiosError: Request failed with status code 403
          config: {
            headers: Object [AxiosHeaders] {
              Accept: 'application/json',
              'xi-api-key': '«‹x32›»'
            },
            auth: { username: 'sync', password: '«‹human›»' }
          }""",
    )


@case
def http_go_request_dump(s):
    s.sh(
        "go run ./cmd/probe",
        "2025/03/04 10:00:00 headers: map[Accept:[*/*] "
        "Authorization:[SSWS «00‹u40›»] X-Internal-Secret:[«‹a28›»]]",
    )


@case
def http_soap_security_header(s):
    s.read(
        "request.xml",
        """
        <wsse:UsernameToken>
          <wsse:Username>erp</wsse:Username>
          <wsse:Password Type="PasswordText">«‹human›»</wsse:Password>
        </wsse:UsernameToken>""",
    )


@case
def http_presigned_link(s):
    s.sh(
        "aws s3 presign s3://exports/customers.csv --expires-in 604800",
        "https://s3.example.com/exports/customers.csv?X-Amz-Algorithm=AWS4-HMAC-SHA256"
        "&X-Amz-Expires=604800&X-Amz-SignedHeaders=host&X-Amz-Signature=«‹x64›»",
    )


@case
def http_proxy_basic(s):
    s.sh(
        "curl -v -x proxy.example.com:3128 -U 'build:«‹human›»' https://example.com",
        "* Establish HTTP proxy tunnel to example.com:443\n< HTTP/1.1 200 Connection established",
    )
    s.grep("Proxy-Auth", "trace.txt:8:> Proxy-Authorization: Basic «‹basic›»")


@case
def http_mail_and_ftp_dialogues(s):
    s.sh(
        "curl -vn ftp://files.example.com/",
        "< 220 Ready\n> USER upload\n< 331 Please specify the password.\n> PASS «‹human›»\n< 230",
    )
    s.sh("tail -4 swaks.log", "<~  334 UGFzc3dvcmQ6\n ~> «‹bhuman›»\n<~  235 2.7.0 Accepted")


@case
def http_totp_enrolment(s):
    s.sh(
        "http POST app.example.com/api/mfa/enrol",
        '{"uri":"otpauth://totp/App:ops@example.com?secret=«‹t32›»&issuer=App",'
        '"recovery_codes":["«‹x5›-‹x5›»","«‹x5›-‹x5›»"]}',
    )


@case
def http_password_reset_link(s):
    s.sh(
        "tail -3 log/mail.log",
        "Subject: Reset your password\n\n"
        "https://app.example.com/password/reset/«‹x64›»?email=ops%40example.com",
    )


# Chat


@case
def chat_bare_answer_for_key(s):
    s.claude("I need your Linode API token to list the instances. Can you paste it?")
    s.user("«‹x64›»")


@case
def chat_bare_answer_for_password(s):
    s.sh("sudo -n apt install nginx", "sudo: a password is required")
    s.claude("What is the sudo password on this box?")
    s.user("«‹human›»")


@case
def chat_password_in_sentence(s):
    s.user("the password for the staging db is «‹human›», user is readonly")


@case
def chat_login_with_slash(s):
    s.user("you can log in to grafana with admin / «‹human›» and look at the latency board")


@case
def chat_claude_repeats_password(s):
    s.user("set the admin password to «‹gen14›» please")
    s.claude("Done. You can now sign in as `admin` with `‹1›`.")


@case
def chat_claude_table_of_logins(s):
    s.claude("""
        I created these accounts:

        | Service | User | Password |
        |---|---|---|
        | Grafana | admin | `«‹a18›»` |
        | MinIO | root | `«‹gen18›»` |""")


@case
def chat_claude_bold_label(s):
    s.claude("The app is registered.\n\n- **Client ID:** `‹uuid›`\n- **Client secret:** `«‹a32›»`")


@case
def chat_generated_then_named(s):
    s.user("make me a new session secret")
    s.sh("openssl rand -base64 32", "«‹b32›»")
    s.claude("Here it is; keep it out of git:\n\n```\n‹1›\n```")


@case
def chat_famous_key_pasted(s):
    s.user("use this one instead «sk-¦ant-¦api03-‹u93›AA» the old one ran out of credit")


@case
def chat_uuid_key(s):
    s.user("here's the postmark server token: «‹uuid›». send a test mail to ops@example.com")


@case
def chat_correction(s):
    s.user("wifi password is «‹word›»")
    s.claude("The router refused that password.")
    s.user("oh sorry, try «‹human›»")


@case
def chat_secret_before_label(s):
    s.user("«‹a32›» is the API key, put it wherever the client expects it")


@case
def chat_german(s):
    s.user("Das Passwort für den Server lautet «‹human›», bitte nicht einchecken.")


@case
def chat_chinese(s):
    s.user("数据库密码是«‹humanat›»，帮我连一下看看")


@case
def chat_passphrase_with_spaces(s):
    s.user('the gpg passphrase is "«‹phrase5›»", sign the release with it')


@case
def chat_forwarded_handover(s):
    s.user("IT sent me this:\n\nHost: sftp.example.com\nUser: acme_out\nPW: «‹wild14›»\nPort: 2222")


@case
def chat_queued_token(s):
    s.sh("make dashboards", "Error: 401 Unauthorized")
    s.t.queued(s.fill("forgot, the grafana key is «‹bjson32›»"))


@case
def chat_rotation_old_and_new(s):
    s.user("rotate the webhook secret from «‹x40›» to «‹x40›» in every environment")


# What must survive


@harmless
def pytest_names(s):
    s.sh(
        "pytest -v",
        "tests/test_auth.py::«test_password_reset_token_expires_after_24h» PASSED\n"
        "tests/test_auth.py::«test_api_key_rotation[v2-sha256]» FAILED",
    )


@harmless
def go_test_names(s):
    s.sh("go test -v ./auth", "--- PASS: «TestRefreshToken_RejectsExpiredOAuth2Grant» (0.01s)")


@harmless
def git_log_about_secrets(s):
    s.sh("git log -1", "commit «‹x40›»\n\n    «Fix token refresh when the password changes»")


@harmless
def commit_in_chat(s):
    s.user("the token bug came in with «‹x40›», revert it and keep «‹x9›»")


@harmless
def file_checksums(s):
    s.sh("sha256sum dist/*", "«‹x64›»  dist/keyring-25.2.tar.gz\n«‹x64›»  dist/secrets.whl")


@harmless
def npm_lock_integrity(s):
    s.read(
        "package-lock.json",
        '"node_modules/js-tokens": {\n  "version": "4.0.0",\n  "integrity": "«sha512-‹b64›»"\n}',
    )


@harmless
def go_sum(s):
    s.grep("oauth2", "go.sum:41:golang.org/x/oauth2 v0.21.0 «h1:‹b32›»")


@harmless
def image_digests(s):
    s.sh("docker pull registry.example.com/auth:2", "Digest: «sha256:‹x64›»")
    s.sh("docker run -d registry.example.com/auth:2", "«‹x64›»")


@harmless
def request_ids(s):
    s.sh(
        "curl -I https://api.example.com",
        'HTTP/2 401\nx-request-id: «‹uuid›»\netag: "«‹x32›»"\ntraceparent: «00-‹x32›-‹x16›-01»',
    )


@harmless
def azure_identifiers(s):
    s.sh("az account show", '{\n  "id": "«‹uuid›»",\n  "tenantId": "«‹uuid›»"\n}')


@harmless
def aws_resource_names(s):
    s.sh(
        "aws secretsmanager list-secrets --query 'SecretList[].[ARN,KmsKeyId]' --output text",
        "«arn:aws:secretsmanager:eu-west-1:‹d12›:secret:prod/db-‹a6›»\t«alias/prod-secrets»",
    )


@harmless
def kube_secret_listing(s):
    s.sh(
        "kubectl get secrets",
        "NAME                       TYPE                 DATA   AGE\n"
        "«sh.helm.release.v1.web.v12»  helm.sh/release.v1   1      3d\n"
        "«postgres-credentials»       Opaque               2      9d",
    )


@harmless
def kube_secret_references(s):
    s.read(
        "k8s/api.yaml",
        """
        - name: DB_PASSWORD
          valueFrom:
            secretKeyRef:
              name: «orders-db-auth»
              key: «postgres-password»
        secretName: «api-tls-2025»""",
    )


@harmless
def env_example(s):
    s.read(".env.example", "API_KEY=«your-api-key-here»\nDB_PASSWORD=«<your password>»")


@harmless
def shell_variables(s):
    s.sh('curl -H "Authorization: Bearer «$DEPLOY_TOKEN»" -u "ci:«${CI_PASSWORD}»" example.com')


@harmless
def workflow_expressions(s):
    s.write(
        ".github/workflows/ci.yml",
        "- uses: actions/checkout@«‹x40›»\n  with:\n"
        "    token: «${{ secrets.RELEASE_TOKEN }}»\n    «persist-credentials: false»",
    )


@harmless
def terraform_references(s):
    s.read("db.tf", "password   = «random_password.db.result»\nkms_key_id = «aws_kms_key.main.arn»")


@harmless
def terraform_masked_plan(s):
    s.sh("terraform plan", "  + password = «(sensitive value)»\n  + token = «(known after apply)»")


@harmless
def python_near_password(s):
    s.read(
        "auth.py",
        'password = «form.cleaned_data["password1"]»\n'
        "token = «secrets.token_urlsafe(32)»\nconnect(user=user, password=«db_password»)",
    )


@harmless
def typescript_types(s):
    s.write(
        "types.ts",
        "interface Login {\n  «password: string»;\n  token: «AccessTokenV2»;\n}\n"
        "const apiKey = «process.env.MAPS_API_KEY»;",
    )


@harmless
def lexer_tokens(s):
    s.read(
        "src/lexer.rs",
        'let token = «TokenKind::LeftParen»;\nconst EOS_TOKEN: &str = "«<|endoftext|>»";',
    )


@harmless
def token_counts(s):
    s.sh("python bench.py", '{"max_tokens": «128000», "tokenizer": "«cl100k_base»"}')


@harmless
def password_policy(s):
    s.read(
        "policy.yml",
        "«password_min_length: 12»\npassword_encoder: «argon2id»\n"
        "token_endpoint: «https://auth.example.com/oauth2/token»",
    )


@harmless
def paths_to_secrets(s):
    s.read(
        "compose.yaml",
        "POSTGRES_PASSWORD_FILE: «/run/secrets/db_password»\n"
        "private_key: «/etc/ssl/private/site-2025.key»",
    )


@harmless
def working_directory(s):
    s.sh("env | grep PWD", "PWD=«/srv/checkout/release-2025»\nOLDPWD=«/srv/checkout/tools»")


@harmless
def interface_strings(s):
    s.read(
        "locales/en.json",
        '{\n  "forgotPassword": "«Forgot your password?»",\n'
        '  "invalid_token": "«This link has expired»"\n}',
    )


@harmless
def talk_about_passwords(s):
    s.user("the password is «incorrect» according to the log, and the token is «base64-encoded»")
    s.claude("The secret is «stored in Vault», so the password is «rotated» nightly.")


@harmless
def answer_without_the_key(s):
    s.claude("Which API key should I use?")
    s.user("«the staging one, it is already in the environment»")


@harmless
def authentication_errors(s):
    s.sh("psql -U app", 'FATAL:  «password authentication failed for user "app"»')
    s.sh("node app.js", "SyntaxError: Unexpected token: «punctuation»")


@harmless
def key_fingerprints(s):
    s.sh("ssh-keygen -lf host.pub", "256 «SHA256:‹s43›» host.example.com (ED25519)")
    s.sh("gpg --recv-keys «‹X40›»", "gpg: Total number processed: 1")


@harmless
def short_p_flags(s):
    s.sh("mkdir -p «build/out2025» && docker run -p «5432:5432» -u «1000:1000» postgres:16")


@harmless
def cache_and_object_keys(s):
    s.sh(
        "tail -2 job.log",
        "Cache restored from key: «Linux-node-‹x64›»\n"
        '{"Key": "«exports/2025/03/orders-0001.parquet»"}',
    )


@harmless
def payment_object_ids(s):
    s.sh("stripe payment_intents list -l 1", '{"id": "«pi_3‹a23›»", "customer": "«cus_‹a14›»"}')


@harmless
def bundle_names(s):
    s.sh("npm run build", "«dist/assets/PasswordReset-‹a8›.js»   4.12 kB")


@harmless
def migration_names(s):
    s.sh("alembic history", "«‹x12›» -> «‹x12›» (head), «add_api_token_to_users»")


@harmless
def schema_columns(s):
    s.write(
        "schema.sql",
        "CREATE TABLE users (\n  password «VARCHAR(255)» NOT NULL,\n"
        "  token «uuid DEFAULT gen_random_uuid()»\n);",
    )


@harmless
def long_class_names(s):
    s.sh(
        "mvn test",
        "at org.springframework.security.«UsernamePasswordAuthenticationFilter»"
        ".attempt(«OAuth2AccessTokenResponseHttpMessageConverter».java:85)",
    )


@harmless
def nix_store_paths(s):
    s.sh("nix build --print-out-paths", "«/nix/store/‹l32›-libsecret-0.21.4»")


@harmless
def urls_without_credentials(s):
    s.sh("git remote -v", "origin\t«ssh://git@git.example.com:2222/acme/token-service.git» (fetch)")
    s.user("and the db is «postgres://readonly@db.example.com:5432/shop»")


@harmless
def templated_values(s):
    s.read("templates/secret.yaml", "password: «{{ .Values.auth.password | b64enc }}»")
    s.read("application.properties", "spring.datasource.password=«${DB_PASSWORD}»")
