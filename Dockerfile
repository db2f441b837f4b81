ARG BASE=python:3.11-slim-bookworm

# The frameworks have stages of their own, so that a change to opfuzz does not fetch them again.
FROM $BASE AS frameworks

# Inductor compiles its kernels with g++.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 g++ \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 opfuzz
ENV PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/src/constraints.txt PYTHONUNBUFFERED=1

COPY constraints.txt /src/
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-deps --index-url "$TORCH_INDEX" torch && pip install torch paddlepaddle
WORKDIR /home/opfuzz
CMD ["opfuzz", "--help"]


# Each CUDA build pins its own NVIDIA libraries, so each has its own environment. Both are built for one generation of
# CUDA, so that one driver serves them. docs/service.md says which to take.
FROM frameworks AS cuda

ARG CUDA=cu130
ARG TORCH_CUDA_INDEX=https://download.pytorch.org/whl/$CUDA
ARG PADDLE_CUDA_INDEX=https://www.paddlepaddle.org.cn/packages/stable/$CUDA/
RUN python -m venv /opt/torch-cuda \
    && /opt/torch-cuda/bin/pip install numpy \
    && grep -i '^torch==' /src/constraints.txt \
        | PIP_CONSTRAINT= xargs /opt/torch-cuda/bin/pip install --index-url "$TORCH_CUDA_INDEX" \
    && python -m venv /opt/paddle-cuda \
    && PIP_CONSTRAINT= /opt/paddle-cuda/bin/pip install --index-url "$PADDLE_CUDA_INDEX" paddlepaddle-gpu==3.3.1
ENV OPFUZZ_PYTHONS=torch:cuda=/opt/torch-cuda,paddle:cuda=/opt/paddle-cuda


FROM cuda AS gpu

COPY . /src
RUN pip install "/src[onnx]"
USER opfuzz


FROM frameworks AS cpu

COPY . /src
RUN pip install "/src[onnx]"
USER opfuzz
