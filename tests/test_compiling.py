import psutil

from core.compiling import compile_ahead, compile_kernels


def test_kernels_that_were_compiled_need_no_process():
    compile_kernels()
    before = set(psutil.Process().children())
    compile_ahead()
    assert set(psutil.Process().children()) <= before
