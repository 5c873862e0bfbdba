"""Which of a Makefile's variables may be pointed at another toolkit."""

import pytest

from nvccfix._tools._makefile import Makefile

ROOT = "/usr/local/cuda-10.1"
COMPILES = "k.o:\n\t$(CUDA)/bin/nvcc -I$(CUDA)/include -c k.cu\n"


def overridden(project, text):
    project.write("Makefile", text)
    return {name: rest for name, (_, rest) in Makefile(str(project.folder)).toolkit_paths().items()}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_stands_for_the_toolkit_is_found(project, ending):
    project.write("config.mk", f"CUDA := {ROOT} # ours\nLIBS = {ROOT}/lib64\nNVCC = {ROOT}/bin/nvcc\n")
    text = (
        f"include config.mk\nFLAGS = -L$(LIBS) \\\n  $(LIBS)/libcudart_static.a\n{COMPILES}"
        "app:\n\t@$(NVCC) k.o $(FLAGS) -o app\nifeq ($(wildcard $(CUDA)),)\n$(error no $(CUDA))\nendif\n"
    )
    assert overridden(project, text.replace("\n", ending)) == {"CUDA": "", "LIBS": "/lib64", "NVCC": "/bin/nvcc"}


@pytest.mark.parametrize(
    "text",
    [
        "OTHER = /tmp/build-cuda\nclean:\n\trm -rf $(OTHER)\n",
        "OTHER = /opt/cuda\napp:\n\tg++ -I$(OTHER)/include -L$(OTHER)/lib a.cpp\n",
        f"OTHER = {ROOT}\ninstall:\n\tcp libk.so $(OTHER)/lib64\n",
        f"OTHER = {ROOT}\nuninstall:\n\trm $(OTHER)/lib64/libk.so\n",
        f"OTHER = {ROOT}\nLIB = ${{OTHER}}/lib64\nuninstall:\n\t$(RM) -r $(LIB)\n",
        f"OTHER = {ROOT}\n$(OTHER)/lib64/libk.so: k.o\n\tg++ -shared k.o -o $@\n",
        f"OTHER = {ROOT}/samples/mine\napp:\n\tg++ -I$(OTHER) a.cpp\n",
    ],
)
def test_any_other_variable_keeps_its_value(project, text):
    assert overridden(project, f"CUDA = {ROOT}\n{COMPILES}{text}") == {"CUDA": ""}


def test_a_use_in_a_folder_below_counts(project):
    project.write("sub/Makefile", "clean:\n\trm -rf $(CUDA)\n")
    assert overridden(project, f"CUDA = {ROOT}\n{COMPILES}") == {}
