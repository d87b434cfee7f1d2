# One image for the API and the workers. For NVIDIA GPUs: docker build --build-arg EXTRAS=[cuda] .
FROM python:3.11-slim AS build
ARG EXTRAS=""
COPY . /src
RUN python -m venv /opt/contopic \
    && /opt/contopic/bin/pip install --no-cache-dir --constraint /src/constraints.txt "/src${EXTRAS}"

FROM python:3.11-slim
COPY --from=build /opt/contopic /opt/contopic
RUN useradd --uid 10001 --create-home contopic && install -d -o contopic /data /hub /secrets
USER 10001
ENV PATH=/opt/contopic/bin:$PATH CONTOPIC_DATA_DIR=/data CONTOPIC_CACHE_DIR=/data/cache HF_HOME=/hub
EXPOSE 8000
ENTRYPOINT ["contopic"]
CMD ["serve", "--host", "0.0.0.0"]
