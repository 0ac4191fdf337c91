from stega_lab.study.corpus import SECRETS as SECRETS
