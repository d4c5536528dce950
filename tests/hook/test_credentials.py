import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellguard import credentials

# Put together here, so that no scanner finds a token in this file.
RANDOM = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL" * 3
KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{RANDOM[:70]}\nZm9v\n-----END OPENSSH PRIVATE KEY-----"


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + RANDOM[:16].upper(),
        "ghp_" + RANDOM[:36],
        "github_pat_" + RANDOM[:22] + "_" + RANDOM[:59],
        "glpat-" + RANDOM[:20],
        "sk-ant-api03-" + RANDOM,
        "sk-" + RANDOM[:48],
        "sk_live_" + RANDOM[:24],
        "xoxb-1234567890-" + RANDOM[:24],
        "AIza" + RANDOM[:35],
        KEY.removesuffix("-----END OPENSSH PRIVATE KEY-----"),
    ],
)
def test_issued_tokens_are_found_and_keep_their_shape_when_masked(token):
    text = f"use '{token}{'-----END' * token.startswith('-')}' here"
    masked = credentials.mask(text)
    assert credentials.find(text) == credentials.find(masked) == [(5, 5 + len(token))]
    assert RANDOM[2:12].lower() not in masked.lower() and "Zm9v" not in masked


@pytest.mark.parametrize(
    "text",
    [
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "ghp_short",
        "sk-ant-api03-your-key-goes-here-0000000000000000",
        "task-" + RANDOM,
        "sk-learn-is-a-library-for-machine-learning-in-python",
        "grep -r -- '-----BEGIN RSA PRIVATE KEY-----' .",
        "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
        "PASSWORD=hunter2",
    ],
)
def test_look_alikes_are_not_found(text):
    assert credentials.find(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "PGPASSWORD=hunter2 psql",
        "export API_KEY='two hunter2 words'",
        'curl -d \'{"password": "hunter2"}\' host',
        'curl -d "{\\"apiKey\\":\\"hunter2\\"}" host',
        "curl -H 'Authorization: Bearer hunter2' host",
        "curl -H 'Authorization: Basic hunter2' host",
        "curl -H 'X-Api-Key: hunter2' host",
        "curl -s -u admin:hunter2 host",
        "curl 'host/?a=1&access_token=hunter2&b=2'",
        "curl 'host/?key=hunter2'",
        "curl -d 'user=me&pass=hunter2' host",
        "psql postgres://me:hunter2@host/db",
        "git clone https://hunter2hunter2hunter2@host/repo",
        "mysql -u root -phunter2 db",
        "docker login -u me -p hunter2",
        "tool --token hunter2",
        "tool --client-secret=hunter2",
        "aws configure set aws_secret_access_key hunter2",
        "cat > a.yaml <<E\npassword: hunter2\nE",
        "python -c \"os.environ['TOKEN'] = 'hunter2'\"",
        "echo eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.hunter2",
        "İ=1 TOKEN=hunter2",
    ],
)
def test_the_mask_covers_more(text):
    assert "hunter2" not in credentials.mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "TOKEN=$(cat token.txt) make",
        'curl -H "Authorization: Bearer $TOKEN" host',
        "SSH_KEY=~/.ssh/id_ed25519 deploy",
        "python -c 'print(sorted(a, key=len))'",
        "python -c 'token = lexer.next(); assert token == end'",
        'echo "token:" && rm "x"',
        "mkdir -p a && mysql db",
        "git clone ssh://git@host:22/repo",
        "grep -rn password src",
        "pytest tests/test_auth.py::test_token -q",
        "pytest -k test_token tests/",
    ],
)
def test_the_mask_leaves_code_alone(text):
    assert credentials.mask(text) == text


PIECES = [
    "TOKEN",
    "=",
    ": ",
    "'",
    '"',
    "\\",
    " ",
    "\n",
    "ghp_",
    RANDOM,
    KEY,
    "://a:b@",
    "curl -u",
    "é",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_the_mask_keeps_the_length(text):
    assert len(credentials.mask(text)) == len(text)
