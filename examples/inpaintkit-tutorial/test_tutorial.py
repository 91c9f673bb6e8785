from inpaintkit import testing


def test_contracts():
    testing.check_generator("shallow")
    testing.check_discriminator("small-patch")
    testing.check_loss("edges")


def test_with_built_ins():
    testing.check_training({"name": "shallow"}, {"name": "segmentor", "width": 8}, [{"name": "bce"}])
    testing.check_training({"name": "tmgan", "width": 8}, {"name": "small-patch"}, [{"name": "edges"}, {"name": "bce"}])
