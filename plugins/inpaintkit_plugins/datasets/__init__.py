"""The built-in datasets."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    def dataset(name: str, summary: str, **details: bool) -> None:
        register("dataset", name, summary, f"{__name__}.{name}:{name.capitalize()}", **details)

    dataset("sample", "Eight public-domain pictures and two synthetic ones; needs no download", default=True)
    dataset("synthetic", "Seeded patterns, wood grain and borehole walls, free to train on; needs no download")
    dataset("dtd", "Describable Textures (Cimpoi et al. 2014), with SAAD's protocol")
    dataset("places2", "Places2 scenes (Zhou et al. 2017), with TMGAN's protocol")
