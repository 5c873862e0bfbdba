"""Lets a program import, by name, an extension that it has just built with `torch.utils.cpp_extension.load`.

**Symptom.** `No module named 'bias_act_plugin'`, after the plugin has compiled. StyleGAN2-ADA and its descendants do
this.

**Cause.** `load` used to leave the module in `sys.modules`. Now it only returns it.

An import that would fail gets the module, also where the program would only warn and carry on with slower code. That
lasts for one `nvccfix run`, so start the program that way each time.

**Holds back** from replacing any other module of that name.
"""

from nvccfix._cures.cure import Cure
from nvccfix._recipe.needs import ImportablePlugins

_NEED = ImportablePlugins(
    why="letting the program import by name the extensions that PyTorch builds for it",
    note="the program can import its plugins only under `nvccfix run`",
)

CURE = Cure(lambda problem, build: [_NEED], enabled=lambda build: [_NEED])
