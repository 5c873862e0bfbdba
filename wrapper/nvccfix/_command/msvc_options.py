"""The options of cl.exe and link.exe, from Microsoft's reference pages."""

_CL_EXACT = frozenset(
    """
    analyze analyze- await bigobj EHa EHac EHc EHr EHs EHsc EHsc- EHa- EHs- EHs-c- EHscr FC FS GA Gd GF GF-
    GH Gh GL GL- Gm Gm- GR GR- Gr GS GS- GT Gv Gw Gw- GX GX- Gy Gy- GZ Gz homeparams hotpatch J JMC JMC- LD LDd MD MDd
    MT MTd nologo O1 O2 Ob0 Ob1 Ob2 Ob3 Od Og Oi Oi- openmp openmp- Os Ot Ox Oy Oy- permissive permissive- RTC1 RTCc
    RTCs RTCu RTCsu RTCcsu sdl sdl- showIncludes TC TP utf-8 validate-charset validate-charset- vd0 vd1 vd2 vmb vmg vmm
    vms vmv w W0 W1 W2 W3 W4 Wall WL WX WX- X Y- Z7 Za Zf ZI Zi Zl Zo Zo- Zs ZW Brepro FR Fr
    """.split()  # noqa: SIM905
)
_CL_WITH_NUMBER = ("wd", "we", "wo", "w1", "w2", "w3", "w4", "MP", "Zm", "Zp", "Gs", "cgthreads", "F")
_CL_WITH_TEXT = tuple(
    """
    analyze: arch: await: constexpr: diagnostics: errorReport: execution-charset: experimental: external: favor: fp:
    fsanitize= guard: openmp: pathmap: source-charset: std: volatile: Wv: Zc: ZH: d1 d2 FA Fa Fd FI Fp Yc Yu
    QIntel- Qpar Qspectre Qvec-
    """.split()  # noqa: SIM905
)
_LINKER_NAMES = frozenset(
    """
    ALIGN BASE CETCOMPAT DEBUG DEBUGTYPE DEF DEFAULTLIB DELAY DELAYLOAD DLL DYNAMICBASE ENTRY EXPORT FIXED FORCE HEAP
    HIGHENTROPYVA IGNORE IMPLIB INCLUDE INCREMENTAL LARGEADDRESSAWARE LIBPATH LTCG MACHINE MANIFEST MANIFESTFILE
    MANIFESTUAC MAP NODEFAULTLIB NOENTRY NXCOMPAT OPT PDB PDBALTPATH PDBPAGESIZE PROFILE RELEASE SAFESEH STACK SUBSYSTEM
    VERBOSE VERSION WHOLEARCHIVE
    """.split()  # noqa: SIM905
)


def is_compiler_option(word: str) -> bool:
    """Whether `word` is a cl.exe option other than /D, /U and /I. Letter case matters to cl."""
    name = word[1:]
    return word.startswith(("/", "-")) and (
        name in _CL_EXACT
        or name.startswith(_CL_WITH_TEXT)
        or name.rstrip("0123456789") in _CL_WITH_NUMBER
        or (name[:2] in _CL_WITH_NUMBER and name[2:].isdigit())
    )


def is_linker_option(word: str) -> bool:
    return word.startswith("/") and word[1:].partition(":")[0].upper() in _LINKER_NAMES
