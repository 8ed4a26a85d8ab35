import numpy as np
import pytest
from scipy import stats

torch = pytest.importorskip("torch")
from drone_autonomy.core.detection.layout import BOX_OUTPUTS  # noqa: E402
from drone_autonomy.lab.training.crops import Pool  # noqa: E402
from drone_autonomy.lab.training.evidence import BoxEvidence, default_boxes, encode  # noqa: E402
from drone_autonomy.lab.training.losses import dirichlet_loss, normal_inverse_gamma_loss  # noqa: E402

pytestmark = pytest.mark.heavy


def test_the_dirichlet_loss_is_the_expected_cross_entropy():
    loss = dirichlet_loss(torch.tensor([3.0, 5.0]), torch.tensor(1.0), penalty=0)
    assert loss.item() == pytest.approx(stats.beta(3, 5).expect(lambda p: -np.log(p)), rel=1e-4)


def test_only_evidence_for_the_wrong_class_is_penalised():
    def penalty(*concentration):
        arguments = torch.tensor(concentration), torch.tensor(1.0)
        return (
            dirichlet_loss(*arguments, penalty=1) - dirichlet_loss(*arguments, penalty=0)
        ).item()

    assert penalty(50.0, 1.0) == 0
    assert penalty(1.0, 50.0) > penalty(1.0, 5.0) > 0


def test_the_box_loss_is_a_student_t_likelihood():
    evidence = BoxEvidence(torch.linspace(-1, 1, BOX_OUTPUTS))
    gamma, nu, alpha, beta = (each.numpy() for each in evidence.normal_inverse_gamma)
    student = stats.t(2 * alpha, gamma, np.sqrt(beta * (1 + nu) / (nu * alpha)))
    expected = np.mean(-student.logpdf(0.3) + 0.01 * abs(0.3 - gamma) * (2 * nu + alpha))
    assert normal_inverse_gamma_loss(evidence, torch.full((4,), 0.3)).item() == pytest.approx(
        expected, rel=1e-4
    )


def test_decoding_undoes_encoding():
    defaults = default_boxes(32)
    corners = torch.tensor([3.0, 5.0, 14.0, 30.0]).expand(len(defaults), -1)
    outputs = torch.zeros(len(defaults), BOX_OUTPUTS)
    outputs[:, 2:6] = encode(corners, defaults)
    assert torch.allclose(BoxEvidence(outputs).corners(defaults), corners, atol=1e-4)


def test_a_box_stays_on_its_person_through_cropping_and_the_twin_has_nobody():
    empty = torch.full((1, 448, 448, 3), 40, dtype=torch.uint8)
    image = empty.clone()
    image[0, 190:240, 210:230] = 220
    corners = torch.tensor([[[210.0, 190, 230, 240]]])
    pool = Pool(1, torch.device("cpu"))
    unread = torch.zeros(1, 1), torch.zeros(1, 8), torch.zeros(1)
    pool.add(0, [image, empty, empty[..., 0], corners, *unread])
    torch.manual_seed(0)
    batch = pool.batch(12)
    for crop, (box,) in zip(batch.images[:12, 0], batch.corners, strict=True):
        bright = (crop > (crop.min() + crop.max()) / 2).nonzero().flip(1)
        assert torch.allclose(torch.cat([bright.amin(0), bright.amax(0) + 1]).float(), box, atol=1)
    assert torch.equal(batch.images[12:].amax((2, 3)), batch.images[:2].amin((2, 3)))
