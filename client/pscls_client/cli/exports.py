"""`profile export` and `features export`."""

import zipfile
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from typer import Argument, Option

from pscls_client.cli import files
from pscls_client.cli import method_options as opt
from pscls_client.cli.common import Output, Pssm, Structure, connected, group, say
from pscls_client.cli.progress import follow
from pscls_client.client import Client
from pscls_client.errors import ClientError

profiles = group("Export PSSMs and secondary structure.")
features = group("Export feature vectors.")

Input = Annotated[str, Argument(metavar="FASTA_OR_DATASET", help="A file if one has this name.")]
FeatureFormats = Literal["tsv", "npz", "libsvm"]
_PROFILE_FORMATS = {"pssm": ["pssm"], "ss": ["ss2", "fasta"]}


@profiles.command("export", epilog="Example: pscls-client profile export in.fasta --kind ss -o ss")
@connected
def export_profiles(
    client: Client,
    source: Input,
    kind: Annotated[Literal["pssm", "ss"], Option(help="PSSMs, or secondary structure.")],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A folder or .zip, with a file for each protein; or one file, for fasta or a "
            "single protein.",
        ),
    ] = None,
    format: Annotated[
        Literal["pssm", "ss2", "fasta"] | None,
        Option(help="For ss: PSIPRED's ss2 (the default) or fasta."),
    ] = None,
    pssm_source: opt.PssmSource = None,
    ss_source: opt.StructureSource = None,
) -> None:
    """Write each protein's PSSM in PSI-BLAST's layout, or its secondary structure."""
    possible = _PROFILE_FORMATS[kind]
    chosen = format or files.format_of(output, possible, possible[0])
    if chosen not in possible:
        raise typer.BadParameter(
            f"{kind} is written as {' or '.join(possible)}", param_hint="--format"
        )
    files.check_output(output, Path(source), folder=chosen != "fasta")
    options = opt.collect(None, pssm_source=pssm_source, structure_source=ss_source)
    content = client.results(_run(client, source, kind=kind, **options), chosen)
    if chosen == "fasta" or (output and output.suffix == ".zip"):
        files.save(content, output)
    elif output and output != files.STANDARD and (output.is_dir() or output.suffix != f".{chosen}"):
        files.save_folder(content, output, Path(source))
    else:
        with content, zipfile.ZipFile(content) as archive:
            if len(names := archive.namelist()) != 1:
                raise ClientError(
                    f"a .{chosen} file holds one protein; give -o FOLDER for {len(names)}"
                )
            files.save(archive.open(names[0]), output)


@features.command(
    "export", epilog="Example: pscls-client features export 25PDB --family gapdpc -o x.npz"
)
@connected
def export_features(
    client: Client,
    source: Input,
    family: opt.Families = None,
    output: Output = None,
    format: Annotated[
        FeatureFormats | None, Option(help="Default: by the output's name, else tsv.")
    ] = None,
    encoder: opt.Encoder = None,
    pssm_source: opt.PssmSource = None,
    ss_source: opt.StructureSource = None,
    pssm: Pssm = None,
    ss: Structure = None,
    settings: opt.Settings = None,
) -> None:
    """Write a named feature vector for each protein: the embedding, unless --family says else."""
    files.check_output(output, Path(source), pssm, ss)
    options = opt.collect(
        settings, family, encoder=encoder, pssm_source=pssm_source, structure_source=ss_source
    )
    job = _run(client, source, pssm=pssm, ss=ss, **options)
    chosen = format or files.format_of(output, get_args(FeatureFormats), "tsv")
    files.save(client.results(job, chosen), output)


def _run(client: Client, source: str, **options: Any) -> int:
    path = Path(source)
    if path == files.STANDARD or (path.exists() and not path.is_dir()):
        job = client.start_export(files.source(path), **options)
    else:
        try:
            job = client.start_export(dataset=source, **options)
        except ClientError as error:
            if error.status == 404:
                raise ClientError(f"{source} is neither a file nor a dataset") from error
            raise
    done = follow(client, job)
    skipped = done["result"]["skipped"]
    why = f"; {skipped} skipped (`annotate` says why)" if skipped else ""
    say(f"{done['records'] - skipped} of {done['records']} records exported{why}")
    return done["id"]
