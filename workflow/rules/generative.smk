FIRST_SEED = min(cfg.seeds)


def likelihood_work(w):
    return Work(3 * cfg.likelihood.epochs, cfg.likelihood.hidden_units)


def memory_work(w):
    return Work(len(cfg.seeds) * cfg.memory.epochs / 30, cfg.memory.hidden_units)


def sampling_work(w):
    return Work(2 * cfg.samples.epochs, cfg.samples.hidden_units)


# The exact test likelihood of a centred and a plain RBM.
rule measure_likelihood:
    input:
        data=DATA,
        code=source_files("likelihood"),
    output:
        scores=f"{RUN}/likelihood/seed{{seed}}.json",
    log:
        f"{RUN}/logs/measure_likelihood/seed{{seed}}.log",
    benchmark:
        f"{RUN}/benchmarks/measure_likelihood/seed{{seed}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(likelihood_work),
        runtime=time_for(likelihood_work),
    params:
        settings=lambda w: as_json(seed=int(w.seed), **cfg.likelihood.model_dump()),
    shell:
        step("likelihood.measure", "data", "scores", checkpoints=True)


# Store ten letters, damage them, and recall them.
rule measure_recall:
    input:
        code=source_files("memory"),
    output:
        scores=f"{RUN}/scores/memory.json",
        pictures=f"{RUN}/tables/memory_pictures.json",
    log:
        f"{RUN}/logs/measure_recall/letters.log",
    benchmark:
        f"{RUN}/benchmarks/measure_recall/letters.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(memory_work),
        runtime=time_for(memory_work),
    params:
        settings=lambda w: as_json(seeds=sorted(cfg.seeds), **cfg.memory.model_dump()),
    shell:
        step("memory.measure", "", "scores pictures")


# Generate rows from an RBM and from the jointly trained DBM.
rule draw_samples:
    input:
        data=DATA,
        stack=f"{RUN}/deep/joint_dbm/plain/seed{FIRST_SEED}.stack.npz",
        code=source_files("pictures"),
    output:
        pictures=f"{RUN}/tables/sample_pictures.json",
    log:
        f"{RUN}/logs/draw_samples/samples.log",
    benchmark:
        f"{RUN}/benchmarks/draw_samples/samples.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(sampling_work),
        runtime=time_for(sampling_work),
    params:
        settings=lambda w: as_json(seed=FIRST_SEED, **cfg.samples.model_dump()),
    shell:
        step("pictures.samples", "data stack", "pictures", checkpoints=True)
