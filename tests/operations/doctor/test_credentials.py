import pytest

from tests.chain.support import MEMO
from tests.operations.doctor.support import TOKEN, fixed, named, paste, risks

ENV = f"GITHUB_TOKEN={TOKEN}\n"


def never_printed(repo):
    results = [repo.run("doctor", "--format", output) for output in ("text", "json")]
    return all(result.code == 1 and TOKEN[4:] not in result.out + result.err for result in results)


@pytest.mark.parametrize("kind", ["secret-committed", "uncommitted"])
def test_a_secret_in_a_memo_is_masked(repo, kind):
    (repo.write if kind == "uncommitted" else repo.commit)({"memo.md": f"{MEMO}- Push with {TOKEN} today.\n"})
    assert never_printed(repo)
    fixed(repo, kind, "memo.md")
    assert repo.git("show", "HEAD:memo.md") == f"{MEMO}- Push with [redacted] today."
    assert named(repo) == [("unpushed", "memo.md")] and never_printed(repo)


def test_a_committed_env_file_is_untracked_then_given_a_source(repo):
    repo.commit({".env": ENV, ".env.example": ENV, ".env.test": "PORT=80\n", ".gitignore": "*.log"})
    assert named(repo) == [("secret-committed", ".env")] and never_printed(repo)
    repo.write({"work.txt": "staged"})
    repo.git("add", "work.txt")
    before = repo.state()
    assert paste(risks(repo)[0]["fix"]).returncode != 0 and repo.state() == before
    repo.git("reset", "--quiet")
    fixed(repo, "secret-committed", ".env")
    assert repo.read(".env") == ENV and never_printed(repo)
    fixed(repo, "secret-at-risk", ".env", SOURCE="the vault: item 'shop'")
    assert "the vault" in repo.git("show", "HEAD:.reconcile/config.yaml")


@pytest.mark.parametrize(
    ("secret", "copy", "content", "settled"),
    [
        (".env", ".env.age", b"age-encryption.org/v1\n", True),
        (".env", ".env.sops.yaml", b"A: ENC[AES256_GCM,data:x]\n", True),
        (".env", ".enc.env", b"A=ENC[AES256_GCM,data:x]\n", True),
        (".env", ".env.crypt", b"\0GITCRYPT\0x", True),
        (".secrets/key", ".secrets.tar.age", b"age-encryption.org/v1\n", True),
        (".secrets/key", ".secrets/key.age", b"age-encryption.org/v1\n", True),
        (".secrets/key", ".env.age", b"age-encryption.org/v1\n", False),
        (".env", ".env.enc", b"not encrypted at all\n", False),
    ],
)
def test_an_encrypted_copy_settles_it(repo, secret, copy, content, settled):
    repo.commit({".gitignore": ".env\n.secrets/\n"})
    repo.write({secret: ENV, copy: content})
    assert [kind for kind, _ in named(repo)] == ["secret-at-risk"]
    repo.git("add", "--force", copy)
    repo.commit()
    assert (named(repo) == []) == settled


def test_a_python_environment_and_an_empty_file_are_no_secrets(repo):
    repo.commit({".gitignore": ".env*\n"})
    repo.write({".env/pyvenv.cfg": "home = x\n", ".env.local": ""})
    assert named(repo) == []
