"""The headers' branches for Microsoft's compiler, with the real nvcc and the stand-in for cl.exe."""

import pytest


@pytest.mark.large
def test_textures_compile_beside_a_projects_own_header(machine):
    prompt = machine.install("14.39.33519").prompt()
    machine.write("own/cuda.h", "#define INDEX 1\n")
    machine.write(
        "k.cu",
        '#include "cuda.h"\n#if __has_include(<cudnn.h>)\n#error\n#endif\ntexture<float> t;\n'
        "__global__ void k(float* out) { *out = saturate(tex1Dfetch(t, INDEX)); }\n"
        "int bind(void* memory) { t.normalized = 0; cudaFreeArray(0); return cudaBindTexture(0, t, memory); }\n",
    )
    assert "texture is not a template" in machine.run("nvcc -Iown -c k.cu", prompt).output
    done = machine.run("nvccfix --enable removed-cuda-api nvcc -Iown -c k.cu", prompt)
    assert done.status == 0, done.output
